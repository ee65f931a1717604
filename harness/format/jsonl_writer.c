#include "format/jsonl.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "format/jsonl_entry.h"
#include "format/jsonl_header.h"
#include "format/order.h"

enum { FLUSH_SIZE = 64 << 10 };

struct jsonl_writer {
    struct sink sink;
    struct header header;
    struct order order;
    struct input_speller speller;
    struct buffer lines;    /* not yet written */
    struct problem failure; /* once a line is lost, every later call fails too */
};

static size_t count_values(const cJSON *item)
{
    size_t count = 1;
    for (const cJSON *child = item->child; child; child = child->next) count += count_values(child);
    return count;
}

/* Takes the line, and refuses one that the reader would. */
static bool add_line(struct jsonl_writer *writer, const struct json_builder *builder, cJSON *line,
                     struct problem *problem)
{
    char *text = line && !builder->failed ? cJSON_PrintUnformatted(line) : NULL;
    size_t size = text ? strlen(text) : 0;
    bool fits = !text || (size < MAX_JSON_SIZE && count_values(line) <= MAX_JSON_VALUES);
    bool added = text && fits && buffer_append(&writer->lines, text, size) &&
                 buffer_append(&writer->lines, "\n", 1);
    cJSON_free(text);
    cJSON_Delete(line);
    if (!fits)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "a line would be past the text form's limit of %u bytes or %u values",
                    MAX_JSON_SIZE, MAX_JSON_VALUES);
    if (!added) return FAIL_MEMORY(problem);
    return writer->lines.size < FLUSH_SIZE || jsonl_writer_flush(writer, problem);
}

static bool add_header(struct jsonl_writer *writer, struct problem *problem)
{
    struct json_builder builder = {0};
    cJSON *line = cJSON_CreateObject();
    jsonl_put_header(&builder, line, &writer->header);
    return add_line(writer, &builder, line, problem);
}

static bool add_entry(struct jsonl_writer *writer, struct entry entry, struct problem *problem)
{
    struct json_builder builder = {0};
    for (; entry_has_data(&entry) && entry.size > JSONL_PART_SIZE; entry.size -= JSONL_PART_SIZE) {
        cJSON *part = cJSON_CreateObject();
        jsonl_put_part(&builder, part, entry.data);
        if (!add_line(writer, &builder, part, problem)) return false;
        entry.data += JSONL_PART_SIZE;
    }
    if (entry.kind == ENTRY_END) entry.tick = writer->order.tick;
    cJSON *line = cJSON_CreateObject();
    jsonl_put_entry(&builder, line, &writer->speller, &entry);
    return add_line(writer, &builder, line, problem);
}

struct jsonl_writer *jsonl_writer_open(struct sink sink, const struct header *header,
                                       struct problem *problem)
{
    if (!header_validate(header, problem)) return NULL;
    struct jsonl_writer *writer = calloc(1, sizeof *writer);
    if (writer && header_copy(&writer->header, header) &&
        input_speller_init(&writer->speller, &writer->header)) {
        writer->sink = sink;
        writer->order = order_begin(header);
        if (add_header(writer, problem) && jsonl_writer_flush(writer, problem)) return writer;
    } else {
        problem_no_memory(problem);
    }
    jsonl_writer_free(writer);
    return NULL;
}

bool jsonl_writer_put(struct jsonl_writer *writer, const struct entry *entry,
                      struct problem *problem)
{
    if (has_failed(&writer->failure, problem) || !order_write(&writer->order, entry, problem))
        return false;
    if (add_entry(writer, *entry, problem))
        return entry->kind != ENTRY_END || jsonl_writer_flush(writer, problem);
    writer->failure = *problem;
    return false;
}

bool jsonl_writer_flush(struct jsonl_writer *writer, struct problem *problem)
{
    if (has_failed(&writer->failure, problem)) return false;
    size_t size = writer->lines.size;
    writer->lines.size = 0;
    if (size == 0 || writer->sink.write(writer->sink.context, writer->lines.data, size, problem))
        return true;
    writer->failure = *problem;
    return false;
}

void jsonl_writer_free(struct jsonl_writer *writer)
{
    if (!writer) return;
    header_free(&writer->header);
    seats_free(&writer->speller.seats);
    buffer_free(&writer->lines);
    free(writer);
}
