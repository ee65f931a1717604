#include "fuzz/target.h"

#include "base/hash.h"
#include "format/jsonl.h"
#include "format/reader.h"
#include "format/writer.h"
#include "recorder/imager.h"

/* A few bytes can stand for very many ticks, and walking those would find nothing more. */
enum { MOST_ENTRIES = 600, MOST_WRITTEN = 1 << 20, LARGEST_STATE = 1 << 16 };

static bool read_cursor(void *context, void *data, size_t size, size_t *got,
                        struct problem *problem)
{
    struct cursor *cursor = context;
    (void)problem;
    *got = size < cursor->left ? size : cursor->left;
    if (*got > 0) memcpy(data, cursor_take(cursor, *got), *got);
    return true;
}

struct source source_of_cursor(struct cursor *cursor)
{
    return (struct source){cursor, read_cursor};
}

static bool write_buffer(void *buffer, const void *data, size_t size, struct problem *problem)
{
    return buffer_append(buffer, data, size) || FAIL_MEMORY(problem);
}

static struct sink sink_of_buffer(struct buffer *buffer)
{
    return (struct sink){buffer, write_buffer};
}

static void name_state(const struct header *header, const struct entry *entry)
{
    static struct differences differences;
    struct layout layout;
    struct problem problem;
    if (!entry->data || entry->size > LARGEST_STATE ||
        !image_layout(header, entry->data, entry->size, &layout, &problem))
        return;
    uint8_t *zeros = calloc(entry->size + 1, 1);
    differences.total = differences.count = 0;
    diff_views((struct view){&layout, entry->data}, (struct view){&layout, zeros}, false,
               differences_add, &differences);
    free(zeros);
    layout_free(&layout);
}

/* Sums what a copy must keep, in a way that does not depend on the order of entries. */
static uint64_t fingerprint(const struct header *header, const struct entry *entry)
{
    uint64_t sum = entry->hashed ? entry->hash : 0;
    for (uint32_t seat = 0; entry->kind == ENTRY_TICK && seat < header->players; seat++) {
        const simctl_input *input = &entry->inputs[seat];
        REQUIRE(input->size <= header->input_size);
        sum += hash_bytes_seeded(input->data, input->size, entry->tick * 2 + input->absent + seat);
    }
    if (entry->sums) sum += hash_bytes(entry->sums, SUMS_SIZE);
    if (entry->data) sum += hash_bytes(entry->data, entry->size);
    return sum;
}

static void read_back_binary(const struct buffer *file, uint64_t wanted)
{
    struct cursor cursor = {file->data, file->size, false};
    struct problem problem;
    struct reader *reader = reader_open(source_of_cursor(&cursor), NULL, &problem);
    REQUIRE(reader);
    for (const struct entry *entry = NULL; !entry || entry->kind != ENTRY_END;) {
        entry = reader_next(reader, &problem);
        REQUIRE(entry && reader_unpack(reader, &problem));
        wanted -= fingerprint(reader_header(reader), entry);
    }
    REQUIRE(wanted == 0);
    reader_free(reader);
}

static void read_back_text(const struct buffer *file, uint64_t wanted)
{
    struct cursor cursor = {file->data, file->size, false};
    struct problem problem;
    struct jsonl_reader *reader = jsonl_reader_open(source_of_cursor(&cursor), &problem);
    REQUIRE(reader);
    for (const struct entry *entry = NULL; !entry || entry->kind != ENTRY_END;) {
        entry = jsonl_reader_next(reader, &problem);
        REQUIRE(entry);
        wanted -= fingerprint(jsonl_reader_header(reader), entry);
    }
    REQUIRE(wanted == 0);
    jsonl_reader_free(reader);
}

void consume(struct any_reader reader)
{
    /* It is large, and a writer reads only what it has written there, once it is marked unused. */
    static void *journal;
    if (!journal) journal = calloc(1, writer_journal_size());
    struct buffer binary = {0};
    struct buffer text = {0};
    struct problem problem;
    struct writer *writer =
        writer_open(&(struct writer_def){.sink = sink_of_buffer(&binary), .journal = journal},
                    reader.header, &problem);
    struct jsonl_writer *text_writer =
        jsonl_writer_open(sink_of_buffer(&text), reader.header, &problem);
    bool going = writer && text_writer;
    bool ended = false;
    uint64_t sum = 0;
    for (uint32_t i = 0; going && !ended && i < MOST_ENTRIES && text.size < MOST_WRITTEN; i++) {
        const struct entry *entry = reader.next(reader.context, &problem);
        if (!entry) break;
        sum += fingerprint(reader.header, entry);
        if (entry->kind == ENTRY_STATE) name_state(reader.header, entry);
        going =
            writer_put(writer, entry, &problem) && jsonl_writer_put(text_writer, entry, &problem);
        ended = going && entry->kind == ENTRY_END;
    }
    if (ended && jsonl_writer_flush(text_writer, &problem)) {
        read_back_binary(&binary, sum);
        read_back_text(&text, sum);
    }
    if (writer) writer_free(writer);
    if (text_writer) jsonl_writer_free(text_writer);
    buffer_free(&binary);
    buffer_free(&text);
}
