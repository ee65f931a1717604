#include "format/jsonl.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "format/encoding.h"
#include "format/foreign.h"
#include "format/jsonl_entry.h"
#include "format/jsonl_header.h"
#include "format/order.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct line {
    const char *text; /* NULL at the end of the file */
    size_t size;
    uint64_t number;
    bool is_unfinished; /* the file ends before its newline */
};

struct jsonl_reader {
    struct text_stream text;
    struct buffer bytes;
    size_t next_line_at;
    struct line line;
    struct header header;
    bool header_is_read;
    struct order order;
    struct entry_store store;
    struct problem failure;
};

static bool read_more(struct jsonl_reader *reader, struct problem *problem)
{
    struct buffer *bytes = &reader->bytes;
    if (reader->next_line_at > 0) {
        bytes->size -= reader->next_line_at;
        memmove(bytes->data, bytes->data + reader->next_line_at, bytes->size);
        reader->next_line_at = 0;
    }
    return text_stream_read(&reader->text, bytes, problem);
}

static bool read_line(struct jsonl_reader *reader, struct problem *problem)
{
    struct line *line = &reader->line;
    line->number++;
    for (size_t searched = 0;;) {
        const char *start = (const char *)reader->bytes.data + reader->next_line_at;
        size_t size = reader->bytes.size - reader->next_line_at;
        const char *newline = memchr(start + searched, '\n', size - searched);
        line->size = newline ? (size_t)(newline - start) : size;
        if (line->size > MAX_JSON_SIZE)
            return FAIL(problem, VERDICT_UNUSABLE, "line %" PRIu64 " is past the limit of %u bytes",
                        line->number, MAX_JSON_SIZE);
        if (newline || reader->text.has_ended) {
            line->text = size > 0 ? start : NULL;
            line->is_unfinished = !newline;
            reader->next_line_at += line->size + (newline ? 1 : 0);
            return true;
        }
        searched = size;
        if (!read_more(reader, problem)) return false;
    }
}

static size_t blank_size(const char *text, size_t size)
{
    size_t mark_size = strlen(BYTE_ORDER_MARK);
    size_t at = size >= mark_size && memcmp(text, BYTE_ORDER_MARK, mark_size) == 0 ? mark_size : 0;
    while (at < size && isspace((unsigned char)text[at])) at++;
    return at;
}

static bool read_filled_line(struct jsonl_reader *reader, struct problem *problem)
{
    const struct line *line = &reader->line;
    do {
        if (!read_line(reader, problem)) return false;
    } while (line->text && blank_size(line->text, line->size) == line->size);
    return true;
}

/* The JSON reader sees each line alone, as line 1 of a file with no name. Past the header, what it
 * refuses is damage. */
static bool blame_line(const struct jsonl_reader *reader, struct problem *problem)
{
    static const char first_line[] = "line 1";
    if (problem->verdict != VERDICT_UNUSABLE) return false;
    struct problem original = *problem;
    const char *rest = original.message + strspn(original.message, ": ");
    problem->message[0] = '\0';
    for (const char *found; (found = strstr(rest, first_line)) != NULL;
         rest = found + strlen(first_line))
        text_append(problem->message, sizeof problem->message, "%.*sline %" PRIu64,
                    (int)(found - rest), rest, reader->line.number);
    text_append(problem->message, sizeof problem->message, "%s", rest);
    problem->hint.line = reader->line.number;
    if (reader->header_is_read) problem->verdict = VERDICT_TRUNCATED;
    return false;
}

static cJSON *parse_line(struct jsonl_reader *reader, struct problem *problem)
{
    const struct line *line = &reader->line;
    cJSON *root = line->text ? json_parse(line->text, line->size, problem) : NULL;
    if (root || (line->text && problem->verdict == VERDICT_ERROR)) return root;
    if (line->text && !line->is_unfinished) {
        blame_line(reader, problem);
        return NULL;
    }
    bool zeros = line->text && line->text[line->size - 1] == '\0';
    problem_set(problem, VERDICT_TRUNCATED, "the recording %s at line %" PRIu64 ",",
                zeros ? "ends in zeros" : "is cut short", line->number);
    if (reader->header_is_read)
        order_append_place(&reader->order, problem);
    else
        problem_set(problem, VERDICT_UNUSABLE, "%s in its header", problem->message);
    return NULL;
}

static bool take_header(struct jsonl_reader *reader, const cJSON *root, struct problem *problem)
{
    struct json_check check = {"", root, problem};
    uint64_t version = 0;
    if (!json_check_u64(&check, json_member(root, JSONL_VERSION_KEY), 1, UINT64_MAX, &version))
        return blame_line(reader, problem);
    if (version > FORMAT_VERSION) {
        foreign_explain_version(version, problem);
        return false;
    }
    if (!jsonl_take_header(&check, &reader->header)) return blame_line(reader, problem);
    reader->order = order_begin(&reader->header);
    reader->header_is_read = true;
    return input_speller_init(&reader->store.speller, &reader->header) || FAIL_MEMORY(problem);
}

static bool read_header(struct jsonl_reader *reader, struct problem *problem)
{
    if (!read_more(reader, problem)) return false;
    const char *start = (const char *)reader->bytes.data;
    size_t size = reader->bytes.size;
    char sample[FOREIGN_SAMPLE_SIZE + 1] = "";
    size_t sample_size = size < FOREIGN_SAMPLE_SIZE ? size : FOREIGN_SAMPLE_SIZE;
    memcpy(sample, start, sample_size);

    size_t blank = blank_size(start, size);
    bool is_ours = false;
    bool taken = false;
    if (blank < size && start[blank] == '{') {
        if (!read_filled_line(reader, problem)) return false;
        cJSON *root = parse_line(reader, problem);
        is_ours = root ? json_member(root, JSONL_VERSION_KEY) != NULL
                       : strstr(sample, "\"" JSONL_VERSION_KEY "\"") != NULL;
        taken = root && is_ours && take_header(reader, root, problem);
        cJSON_Delete(root);
    }
    if (!is_ours) foreign_explain((const uint8_t *)sample, sample_size, problem);
    return taken;
}

struct jsonl_reader *jsonl_reader_open(struct source source, struct problem *problem)
{
    struct jsonl_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        problem_no_memory(problem);
        return NULL;
    }
    reader->text.source = source;
    if (read_header(reader, problem)) return reader;
    jsonl_reader_free(reader);
    return NULL;
}

const struct header *jsonl_reader_header(const struct jsonl_reader *reader)
{
    return &reader->header;
}

static bool take_line(struct jsonl_reader *reader, struct problem *problem)
{
    if (!read_filled_line(reader, problem)) return false;
    cJSON *root = parse_line(reader, problem);
    if (!root) return false;
    struct json_check check = {"", root, problem};
    bool taken = jsonl_take_entry(&check, reader->order.tick, &reader->store);
    cJSON_Delete(root);
    if (!taken) return blame_line(reader, problem);
    return reader->store.data.size <= MAX_CONTENT_SIZE ||
           FAIL(problem, VERDICT_UNUSABLE,
                "line %" PRIu64 ": the data is past the limit of %u bytes", reader->line.number,
                MAX_CONTENT_SIZE);
}

static bool take_entry(struct jsonl_reader *reader, struct problem *problem)
{
    do {
        if (!take_line(reader, problem)) return false;
    } while (reader->store.is_partial);
    if (!order_read(&reader->order, &reader->store.entry, problem)) {
        problem_at_line(problem, reader->line.number);
        return false;
    }
    if (reader->store.entry.kind != ENTRY_END) return true;
    if (!read_filled_line(reader, problem)) return false;
    if (!reader->line.text) return true;
    problem_set(problem, VERDICT_TRUNCATED, "more follows the end");
    problem_at_line(problem, reader->line.number);
    return false;
}

const struct entry *jsonl_reader_next(struct jsonl_reader *reader, struct problem *problem)
{
    if (has_failed(&reader->failure, problem)) return NULL;
    if (reader->order.stage == STAGE_ENDED || take_entry(reader, problem))
        return &reader->store.entry;
    reader->failure = *problem;
    return NULL;
}

void jsonl_reader_free(struct jsonl_reader *reader)
{
    if (!reader) return;
    header_free(&reader->header);
    entry_store_free(&reader->store);
    text_stream_free(&reader->text);
    buffer_free(&reader->bytes);
    free(reader);
}
