#include "format/json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "format/encoding.h"
#include "format/json_clean.h"

enum { JSON_PATH_SIZE = 200 };

/* Gives each item its line, in the otherwise unused valueint, and each number its digits. */
static bool apply_marks(cJSON *item, const struct json_mark **marks)
{
    const struct json_mark *mark = (*marks)++;
    item->valueint = mark->line;
    if (mark->digits) {
        item->type = cJSON_Raw;
        item->valuestring = strndup(mark->digits, mark->digit_count);
        if (!item->valuestring) return false;
        item->valuedouble = strtod(item->valuestring, NULL);
    }
    for (cJSON *child = item->child; child; child = child->next)
        if (!apply_marks(child, marks)) return false;
    return true;
}

struct key {
    const cJSON *member;
};

static int compare_keys(const void *first, const void *second)
{
    const cJSON *a = ((const struct key *)first)->member;
    const cJSON *b = ((const struct key *)second)->member;
    int order = strcmp(a->string, b->string);
    return order ? order : a->valueint - b->valueint;
}

/* `keys` is scratch space. */
static bool refuse_repeats(const cJSON *root, const cJSON *item, struct buffer *keys,
                           struct problem *problem)
{
    keys->size = 0;
    for (const cJSON *child = item->child; child && child->string; child = child->next)
        if (!buffer_append(keys, &(struct key){child}, sizeof(struct key)))
            return FAIL_MEMORY(problem);
    struct key *sorted = BUFFER_ITEMS(*keys, struct key);
    size_t count = BUFFER_COUNT(*keys, struct key);
    if (count > 1) qsort(sorted, count, sizeof *sorted, compare_keys);
    for (size_t i = 1; i < count; i++) {
        if (strcmp(sorted[i - 1].member->string, sorted[i].member->string) != 0) continue;
        problem_set(problem, VERDICT_UNUSABLE, "this key is repeated from line %d (keep only one)",
                    sorted[i - 1].member->valueint);
        json_locate(root, sorted[i].member, problem);
        return false;
    }
    for (const cJSON *child = item->child; child; child = child->next)
        if (!refuse_repeats(root, child, keys, problem)) return false;
    return true;
}

static cJSON *build_tree(const struct json_clean *clean, struct problem *problem)
{
    cJSON *root = cJSON_Parse((const char *)clean->text.data);
    const struct json_mark *marks = BUFFER_ITEMS(clean->marks, struct json_mark);
    struct buffer keys = {0};
    bool built = (root && apply_marks(root, &marks)) || FAIL_MEMORY(problem);
    built = built && refuse_repeats(root, root, &keys, problem);
    buffer_free(&keys);
    if (built) return root;
    cJSON_Delete(root);
    return NULL;
}

static cJSON *parse_utf8(const char *text, size_t size, struct problem *problem)
{
    struct json_clean clean = {0};
    cJSON *root = json_clean(text, size, &clean, problem) ? build_tree(&clean, problem) : NULL;
    buffer_free(&clean.text);
    buffer_free(&clean.marks);
    return root;
}

cJSON *json_parse(const char *text, size_t size, struct problem *problem)
{
    struct buffer narrow = {0};
    cJSON *root = encoding_to_utf8(&text, &size, &narrow, problem)
                      ? parse_utf8(size ? text : "", size, problem)
                      : NULL;
    buffer_free(&narrow);
    return root;
}

cJSON *json_read_file(const char *path, struct problem *problem)
{
    struct buffer text;
    if (!file_read(path, MAX_JSON_SIZE, &text, problem)) return NULL;
    cJSON *root = json_parse((const char *)text.data, text.size, problem);
    if (!root) problem_in_file(problem, path);
    buffer_free(&text);
    return root;
}

static bool json_is_number(const cJSON *item)
{
    return cJSON_IsRaw(item);
}

static bool append_digit(uint64_t *value, uint64_t digit)
{
    if (*value > (UINT64_MAX - digit) / 10) return false;
    *value = *value * 10 + digit;
    return true;
}

/* Works on the digits, since a double has too few. */
static bool whole_magnitude(const cJSON *item, uint64_t *magnitude)
{
    if (!json_is_number(item)) return false;
    const char *digits = item->valuestring + (item->valuestring[0] == '-');
    const char *end = digits + strcspn(digits, "eE");
    long long exponent = *end ? strtoll(end + 1, NULL, 10) : 0;
    if (exponent > INT32_MAX) exponent = INT32_MAX;
    if (exponent < INT32_MIN) exponent = INT32_MIN;
    long long before_point = (long long)strcspn(digits, ".eE") + exponent;

    *magnitude = 0;
    for (const char *at = digits; at < end; at++) {
        if (*at == '.') continue;
        uint64_t digit = (uint64_t)(*at - '0');
        if (before_point-- > 0 ? !append_digit(magnitude, digit) : digit != 0) return false;
    }
    for (; before_point > 0 && *magnitude != 0; before_point--)
        if (!append_digit(magnitude, 0)) return false;
    return true;
}

bool json_u64(const cJSON *item, uint64_t *value)
{
    uint64_t magnitude = 0;
    if (!whole_magnitude(item, &magnitude)) return false;
    if (item->valuestring[0] == '-' && magnitude != 0) return false;
    *value = magnitude;
    return true;
}

bool json_i64(const cJSON *item, int64_t *value)
{
    uint64_t magnitude = 0;
    if (!whole_magnitude(item, &magnitude)) return false;
    bool negative = item->valuestring[0] == '-';
    if (magnitude > (uint64_t)INT64_MAX + negative) return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool json_double(const cJSON *item, double *value)
{
    if (!json_is_number(item) || !isfinite(item->valuedouble)) return false;
    *value = item->valuedouble;
    return true;
}

bool json_real(const cJSON *item, double *value)
{
    if (!cJSON_IsString(item)) return json_double(item, value);
    char *end = NULL;
    *value = strtod(item->valuestring, &end);
    return end > item->valuestring && !*end;
}

/* Writes the path from the inside out, on the way back from the item. */
static bool find_path(const cJSON *from, const cJSON *item, char path[JSON_PATH_SIZE])
{
    size_t index = 0;
    if (from == item) return true;
    for (const cJSON *child = from->child; child; child = child->next, index++) {
        if (!find_path(child, item, path)) continue;
        char longer[JSON_PATH_SIZE] = "";
        if (cJSON_IsObject(from))
            text_append(longer, sizeof longer, ".%s%s", child->string, path);
        else
            text_append(longer, sizeof longer, "[%zu]%s", index, path);
        text_copy(path, JSON_PATH_SIZE, longer);
        return true;
    }
    return false;
}

void json_locate(const cJSON *root, const cJSON *item, struct problem *problem)
{
    char path[JSON_PATH_SIZE] = "";
    find_path(root, item, path);
    if (*path) problem_prefix(problem, "%s: ", path + (*path == '.'));
    problem_at_line(problem, (uint64_t)item->valueint);

    /* The message quotes the file, which must not reach a terminal as control codes. */
    text_repair(problem->message);
    for (char *at = problem->message; *at; at++)
        if (iscntrl((unsigned char)*at)) *at = '?';
}
