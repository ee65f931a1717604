/* The reader of JSON that people type. */
#include <stdlib.h>

#include "base/file.h"
#include "base/random.h"
#include "format/json_check.h"
#include "support/support.h"

SUITE(json);

/* The text as strict JSON, or the reason that it was refused. */
static const char *reading_of_bytes(const char *text, size_t size)
{
    struct problem problem = {0};
    cJSON *root = json_parse(text, size, &problem);
    if (!root) {
        cr_assert_eq(problem.verdict, VERDICT_UNUSABLE, "%s", problem.message);
        return format("%s", problem.message);
    }
    char *printed = cJSON_PrintUnformatted(root);
    const char *copy = format("%s", printed);
    free(printed);
    cJSON_Delete(root);
    return copy;
}

static const char *reading_of(const char *text)
{
    return reading_of_bytes(text, strlen(text));
}

static const char typed[] = "// a match\r\n"
                            "{ \"seed\": 18446744073709551615, /* all\r\n bits */\r\n"
                            "\t\"name\":\u00a0\"Zo\u00eb \U0001f600 // #,]\", # who\r\n"
                            "  \"list\": [1.10, -0, 1e400, true, null, {},],\r\n}\r\n";
static const char strict[] = "{\"seed\":18446744073709551615,"
                             "\"name\":\"Zo\u00eb \U0001f600 // #,]\","
                             "\"list\":[1.10,-0,1e400,true,null,{}]}";

Test(json, reads_the_same_in_every_encoding)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < 6; i++) {
        write_text("typed", format("%s%s", i % 2 ? "\ufeff" : "", typed));
        cr_assert_eq(shell("iconv -f UTF-8 -t %s typed > saved", encodings[i / 2]).status, 0);
        struct buffer saved = read_file("saved");
        cr_assert_str_eq(reading_of_bytes((const char *)saved.data, saved.size), strict);
    }
}

Test(json, names_the_line_and_the_slip)
{
    static const char *const cases[][2] = {
        {"", "line 1: it is empty"},
        {"{\n'a': 1}", "line 2: use double quotes"},
        {"{\r\n\r\n\"a\": \u201cb\u201d}", "line 3: use straight double quotes"},
        {"{\r\"a\": 1\r\r\"b\": 2}", "line 2: a comma is missing"},
        {"{a: 1}", "found 'a' (put it in double quotes)"},
        {"{\"a\" = 1}", "expected a colon"},
        {"{\"a\": True}", "lower case"},
        {"{\"a\": 0x10}", "put hexadecimal in double quotes"},
        {"[010]", "'010' is not a number"},
        {"[1,,2]", "expected a value, but found ','"},
        {"[,]", "expected a value, but found ','"},
        {"[1}", "expected a comma or ]"},
        {"{\"a\": [\n1,\n", "line 3: the text ends before the [ on line 1 is closed"},
        {"[\"abc\n]", "line 1: a string lacks its closing quote"},
        {"[\"c:\\games\"]", "in a path, write /"},
        {"[\"a\\u0000b\"]", "cannot hold \\u0000"},
        {"[\"\\ud83d\"]", "half of a character"},
        {"[\"caf\xe9\"]", "save the file as UTF-8"},
        {"{}\n/* end\n\n", "line 2: this comment is never closed"},
        {"{}\n{}", "line 2: expected nothing after"},
        {"\x89PNG", "is this a text file?"},
        {"{\"a\": [{}, {\"b\": 1,\n\"\\u0062\": 2}]}", "line 2: a[1].b: this key is repeated"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(reading_of(cases[i][0]), cases[i][1]);
}

Test(json, refuses_what_is_past_its_limits)
{
    size_t size = 2 * MAX_JSON_VALUES + 1;
    char *text = memset(malloc(size), '[', size);
    assert_contains(reading_of_bytes(text, size), "deeper than the limit");
    for (size_t i = 1; i < size; i++) text[i] = i % 2 ? '0' : ',';
    assert_contains(reading_of_bytes(text, size), "more values than the limit");
    free(text);
}

Test(json, whole_numbers_are_exact)
{
    const char *text =
        "[18446744073709551615, -9223372036854775808, 9007199254740993.00, 1.5e1,"
        " 18446744073709551616, 1.0000000000000000001, 1e20, 1e-99999999999999999999,"
        " 1e400, \"1\"]";
    struct problem problem;
    cJSON *list = json_parse(text, strlen(text), &problem);
    uint64_t natural = 0;
    int64_t integer = 0;
    double real = 0;
    cr_assert(json_u64(cJSON_GetArrayItem(list, 0), &natural) && natural == UINT64_MAX);
    cr_assert_not(json_i64(cJSON_GetArrayItem(list, 0), &integer));
    cr_assert(json_i64(cJSON_GetArrayItem(list, 1), &integer) && integer == INT64_MIN);
    cr_assert_not(json_u64(cJSON_GetArrayItem(list, 1), &natural));
    cr_assert(json_u64(cJSON_GetArrayItem(list, 2), &natural) && natural == 9007199254740993u);
    cr_assert(json_i64(cJSON_GetArrayItem(list, 3), &integer) && integer == 15);
    for (int i = 4; i <= 10; i++) cr_assert_not(json_u64(cJSON_GetArrayItem(list, i), &natural));
    cr_assert(json_double(cJSON_GetArrayItem(list, 6), &real) && real == 1e20);
    cr_assert_not(json_double(cJSON_GetArrayItem(list, 8), &real));
    cJSON_Delete(list);
}

Test(json, damaged_text_is_refused_or_reads_back_the_same)
{
    static const char marks[] = "{}[],:\"\\/*#\n\0u0e.-\xff";
    uint64_t random = 1;
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        size_t size = round % 4 ? sizeof typed - 1 : 1 + random_below(&random, sizeof typed - 1);
        char *text = memcpy(malloc(size), typed, size);
        text[random_below(&random, size)] = marks[random_below(&random, sizeof marks - 1)];
        const char *reading = reading_of_bytes(text, size);
        free(text);
        if (strncmp(reading, "line ", 5) == 0) continue;
        cr_assert_str_eq(reading_of(reading), reading);
        accepted++;
    }
    cr_assert_gt(accepted, 1000);
}

Test(json, a_range_of_reals_is_checked)
{
    struct problem problem;
    write_text("net.json", "{\"link\": {\n\"loss\": 150, \"delay\": 0.5}}");
    cJSON *root = json_read_file("net.json", &problem);
    const struct json_check check = {"net.json", root, &problem};
    const cJSON *link = json_member(root, "link");
    double value = 0;
    cr_assert(json_check_double(&check, json_member(link, "delay"), 0, 100, &value));
    cr_assert(json_check_double(&check, json_member(link, "jitter"), 0, 100, &value));
    cr_assert_not(json_check_double(&check, json_member(link, "loss"), 0, 100, &value));
    cr_assert(value == 0.5);
    cr_assert_str_eq(problem.message, "net.json: line 2: link.loss: expected a number from 0 to "
                                      "100, but found 150");
    cJSON_Delete(root);
}

Test(json, files_are_read_up_to_a_limit)
{
    struct problem problem;
    struct buffer bytes;
    write_text("five", "12345");
    cr_assert(file_read("five", 5, &bytes, &problem) && bytes.size == 5);
    cr_assert_str_eq((const char *)bytes.data, "12345");
    buffer_free(&bytes);
    cr_assert_not(file_read("five", 4, &bytes, &problem));
    cr_assert_str_eq(problem.message, "five is larger than the limit of 4 bytes");
    cr_assert_not(file_read("/dev/zero", 1 << 20, &bytes, &problem));
    assert_contains(problem.message, "limit of 1 MiB");
    cr_assert_not(file_read(".", 4, &bytes, &problem));
    assert_contains(problem.message, "is a folder");
    cr_assert_not(file_read("gone", 4, &bytes, &problem));
    assert_contains(problem.message, "cannot read gone");
}

Test(json, paths_are_relative_to_their_file)
{
    static const char *const cases[][3] = {
        {"a.json", "game.so", "./game.so"},
        {"tests/a.json", "./game.so", "tests/game.so"},
        {"tests/a.json", "..\\build\\game.so", "tests/../build/game.so"},
        {"tests/a.json", "/opt/game.so", "/opt/game.so"},
        {"/dev/stdin", "game.so", "./game.so"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *path = file_beside(cases[i][0], cases[i][1]);
        cr_assert_str_eq(path, cases[i][2]);
        free(path);
    }
}
