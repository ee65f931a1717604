#include "matrix/answer.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "runner/shims/libm.h"

/* Opening a match and closing it may take longer than a tick. */
enum { OPENING_TIMEOUTS = 5 };

static const char *take_word(char **line)
{
    const char *word = strsep(line, " ");
    return word ? word : "";
}

static uint64_t take_number(char **line)
{
    return strtoull(take_word(line), NULL, 16);
}

static unsigned digit_value(char digit)
{
    return (unsigned)(digit <= '9' ? digit - '0' : digit - 'a' + 10) & 15;
}

static size_t take_bytes(char **line, void *out, size_t capacity)
{
    size_t size = 0;
    for (const char *word = take_word(line); word[0] && word[1] && size < capacity; word += 2)
        ((uint8_t *)out)[size++] = (uint8_t)(digit_value(word[0]) << 4 | digit_value(word[1]));
    return size;
}

static void take_text(char **line, char *out, size_t capacity)
{
    out[take_bytes(line, out, capacity - 1)] = '\0';
}

static void read_game(struct answer *answer, char *line)
{
    answer->has_game = true;
    for (int i = 0; i < 2; i++) {
        take_text(&line, answer->types[i].name, sizeof answer->types[i].name);
        answer->types[i].size = take_number(&line);
    }
    answer->outcome->traits.long_size = take_number(&line);
    answer->outcome->traits.evaluates_left_first = take_number(&line);
    answer->outcome->traits.size_size = take_number(&line);
}

static void read_state(struct answer *answer, char *line)
{
    struct outcome *outcome = answer->outcome;
    uint64_t tick = take_number(&line);
    uint64_t hash = take_number(&line);
    if (outcome->states++ == 0) outcome->start_tick = tick;
    outcome->trace = hash_bytes_seeded(&hash, sizeof hash, outcome->trace);
    outcome->result.hash = hash;
    if (answer->hashes) fwrite(&hash, sizeof hash, 1, answer->hashes);
}

static void read_data(struct answer *answer, char *line)
{
    uint8_t bytes[ANSWER_DATA_SIZE];
    size_t size = take_bytes(&line, bytes, sizeof bytes);
    if (answer->recording) fwrite(bytes, 1, size, answer->recording);
}

static void read_result(struct answer *answer, char *line)
{
    struct result *result = &answer->outcome->result;
    uint64_t verdict = take_number(&line);
    result->problem.verdict = verdict < VERDICT_COUNT ? (enum verdict)verdict : VERDICT_ERROR;
    result->has_tick = take_number(&line);
    result->tick = take_number(&line);
    result->ticks = take_number(&line);
    result->fields_tick = take_number(&line);
    answer->fields_total = take_number(&line);
    memset(&result->fields, 0, sizeof result->fields);
    result->skip_total = result->skip_count = 0;
    take_text(&line, result->problem.message, sizeof result->problem.message);
}

/* A number's text goes into JSON as it is, so one that is no number is taken for text. */
static void take_value(char **line, struct value *value)
{
    uint64_t kind = take_number(line);
    take_text(line, value->text, sizeof value->text);
    char *end = NULL;
    value->real = strtod(value->text, &end);
    bool is_number = end != value->text && !*end && !strpbrk(value->text, "xX ");
    bool is_truth = strcmp(value->text, "true") == 0 || strcmp(value->text, "false") == 0;
    bool is_sound = kind == VALUE_MISSING || (kind < VALUE_TEXT && (is_number || is_truth));
    value->kind = is_sound ? (enum value_kind)kind : VALUE_TEXT;
}

static void read_field(struct answer *answer, char *line)
{
    struct differences *fields = &answer->outcome->result.fields;
    struct difference difference = {0};
    take_text(&line, difference.path, sizeof difference.path);
    take_value(&line, &difference.values[0]);
    take_value(&line, &difference.values[1]);
    differences_add(fields, &difference);
    fields->total = answer->fields_total;
}

static void read_note(struct answer *answer, char *line)
{
    char text[MESSAGE_SIZE];
    take_text(&line, text, sizeof text);
    result_note(&answer->outcome->result, "%s", text);
}

static void read_skip(struct answer *answer, char *line)
{
    struct skip skip;
    take_text(&line, skip.what, sizeof skip.what);
    take_text(&line, skip.why, sizeof skip.why);
    result_skip(&answer->outcome->result, skip.what, skip.why);
}

static void read_call(struct answer *answer, char *line)
{
    uint8_t call[LIBM_CALL_SIZE] = {0};
    take_bytes(&line, call, sizeof call);
    answer->outcome->libm_calls++;
    if (answer->calls) fwrite(call, sizeof call, 1, answer->calls);
}

static void read_undefined(struct answer *answer, char *line)
{
    struct outcome *outcome = answer->outcome;
    struct undefined seen = {.kind = take_number(&line)};
    seen.line = (uint32_t)take_number(&line);
    take_text(&line, seen.file, sizeof seen.file);
    seen.first_tick = seen.last_tick = outcome->start_tick + outcome->states;
    for (uint32_t i = 0; i < outcome->undefined_count; i++) {
        struct undefined *known = &outcome->undefined[i];
        if (known->kind != seen.kind || known->line != seen.line ||
            strcmp(known->file, seen.file) != 0)
            continue;
        known->last_tick = seen.last_tick;
        return;
    }
    /* The latest are the telling ones, so when there is no room the last place is reused. */
    if (outcome->undefined_count < UNDEFINED_KEPT) outcome->undefined_count++;
    outcome->undefined[outcome->undefined_count - 1] = seen;
}

/* Returns the patience that the line earns. Those of the shims earn none: a loop may hang on them.
 */
static double read_line(struct answer *answer)
{
    static const struct {
        const char *kind;
        void (*read)(struct answer *answer, char *line);
        int timeouts;
    } readers[] = {{"state", read_state, 1},        {"data", read_data, 1},
                   {"call", read_call, 0},          {"game", read_game, OPENING_TIMEOUTS},
                   {"result", read_result, 1},      {"field", read_field, 0},
                   {"note", read_note, 0},          {"skip", read_skip, 0},
                   {"undefined", read_undefined, 0}};
    char *line = memmem(answer->line, answer->length, ANSWER_MARK, strlen(ANSWER_MARK));
    if (!line) return 0;
    answer->line[answer->length] = '\0';
    line[strcspn(line, "\r")] = '\0';
    line += strlen(ANSWER_MARK);
    const char *kind = take_word(&line);
    answer->is_done |= strcmp(kind, "done") == 0;
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        if (strcmp(kind, readers[i].kind) != 0) continue;
        readers[i].read(answer, line);
        return readers[i].timeouts * answer->timeout_s;
    }
    return 0;
}

double answer_take(void *context, const uint8_t *data, size_t size)
{
    enum { HALF = sizeof(((struct answer *)NULL)->line) / 2 };
    struct answer *answer = context;
    double patience_s = 0;
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '\n') {
            double earned_s = read_line(answer);
            if (earned_s > 0) patience_s = earned_s;
            answer->length = 0;
            continue;
        }
        /* Only the game's own prints make a line this long, and the runner's part is at its end. */
        if (answer->length == 2 * HALF - 1) {
            memmove(answer->line, answer->line + HALF - 1, HALF);
            answer->length = HALF;
        }
        answer->line[answer->length++] = (char)data[i];
    }
    return patience_s;
}
