#include "format/writer.h"

#include <stdlib.h>
#include <string.h>

#include "format/header_codec.h"
#include "format/journal.h"

struct writer {
    struct chunk_writer chunks;
    struct journal *journal;
    bool owns_journal;
    struct progress progress; /* ahead of the journal's only during a call */
    struct buffer payload, scratch;
    /* After a failed write, the file may end in part of a chunk, so every later call fails too. */
    struct problem failure;
};

size_t writer_journal_size(void)
{
    return sizeof(struct journal);
}

/* Ends a step that wrote, or failed to. */
static bool settle(struct writer *writer, bool written, const struct problem *problem)
{
    if (!written) {
        writer->failure = *problem;
        return false;
    }
    writer->progress.position = writer->chunks.position;
    journal_publish(writer->journal, &writer->progress);
    return true;
}

static struct buffer *begin_payload(struct writer *writer)
{
    writer->payload.size = 0;
    return &writer->payload;
}

static bool write_bytes(struct writer *writer, enum chunk_kind kind, uint64_t tick,
                        const void *data, size_t size, struct problem *problem)
{
    return chunk_write(&writer->chunks, chunk_name(kind), tick, data, size, problem);
}

static bool write_payload(struct writer *writer, enum chunk_kind kind, uint64_t tick,
                          struct problem *problem)
{
    if (writer->payload.failed) return FAIL_MEMORY(problem);
    return write_bytes(writer, kind, tick, writer->payload.data, writer->payload.size, problem);
}

/* A tick that has no hash goes out only with the end: until then it may still get one. */
static bool write_block(struct writer *writer, bool with_unhashed, struct problem *problem)
{
    const struct journal *journal = writer->journal;
    struct progress *progress = &writer->progress;
    uint32_t first = progress->written.ticks;
    size_t hashed = progress->hashed_ticks - first;
    struct rows rows = {
        .ticks = (with_unhashed ? progress->held.ticks : progress->hashed_ticks) - first,
        .shapes = &journal->shapes[first * progress->order.players],
        .bytes = journal->bytes + progress->written.bytes,
    };
    if (rows.ticks == 0) return true;
    uint64_t tick = progress->order.tick + 1 - (progress->held.ticks - first);
    if (!columns_encode(&progress->order, rows, &writer->scratch, begin_payload(writer)))
        return FAIL_MEMORY(problem);
    if (!write_bytes(writer, CHUNK_HASHES, tick, journal->hashes + first, hashed * 8, problem))
        return false;
    if (progress->order.has_sums &&
        !write_bytes(writer, CHUNK_SUMS, tick, journal->sums + first, hashed * SUMS_SIZE, problem))
        return false;
    journal_drop_hashed(progress);
    return write_payload(writer, CHUNK_INPUTS, tick, problem);
}

static bool write_start(struct writer *writer, const struct entry *entry, struct problem *problem)
{
    struct buffer *payload = begin_payload(writer);
    buffer_put_u64(payload, entry->hash);
    if (writer->progress.order.has_sums) buffer_append(payload, entry->sums, SUMS_SIZE);
    return write_payload(writer, CHUNK_START, entry->tick, problem);
}

static bool write_path(struct writer *writer, const struct entry *entry, struct problem *problem)
{
    struct buffer *payload = begin_payload(writer);
    buffer_put_u32(payload, entry->parent);
    buffer_put_u32(payload, entry->type);
    buffer_append(payload, entry_text(entry), strlen(entry_text(entry)));
    return write_payload(writer, CHUNK_PATH, entry->tick, problem);
}

static bool write_snapshot(struct writer *writer, const struct entry *entry,
                           struct problem *problem)
{
    if (!write_block(writer, false, problem)) return false;
    enum chunk_kind kind = entry->kind == ENTRY_KEYFRAME ? CHUNK_KEYFRAME : CHUNK_STATE;
    struct index_item item = {entry->tick, writer->chunks.position.offset};
    if (kind == CHUNK_KEYFRAME) journal_add_keyframe(writer->journal, &writer->progress, item);
    return write_bytes(writer, kind, entry->tick, entry->data, entry->size, problem);
}

static bool write_end(struct writer *writer, const struct entry *entry, struct problem *problem)
{
    if (!write_block(writer, true, problem)) return false;
    const struct progress *progress = &writer->progress;
    const struct index_item *index = journal_index(writer->journal, progress);
    struct buffer *payload = begin_payload(writer);
    size_t text_size = strlen(entry_text(entry));
    buffer_put_u64(payload, writer->chunks.position.running_hash);
    buffer_put_u32(payload, entry->ending);
    buffer_put_u32(payload, (uint32_t)text_size);
    buffer_append(payload, entry_text(entry), text_size);
    buffer_put_u32(payload, progress->index_count);
    for (uint32_t i = 0; i < progress->index_count; i++) {
        buffer_put_u64(payload, index[i].tick);
        buffer_put_u64(payload, index[i].offset);
    }
    buffer_put_u64(payload, writer->chunks.position.offset);
    buffer_append(payload, END_MAGIC, END_MAGIC_SIZE);
    return write_payload(writer, CHUNK_END, progress->order.tick, problem);
}

static bool hold_hash(struct writer *writer, uint64_t hash, const uint8_t *sums, bool ends_block,
                      struct problem *problem)
{
    struct progress *progress = &writer->progress;
    journal_add_hash(writer->journal, progress, hash, sums);
    journal_publish(writer->journal, progress);
    bool is_full = progress->held.ticks == BLOCK_TICKS || progress->held.bytes >= BLOCK_BYTES;
    return !(is_full || ends_block) || writer_flush(writer, problem);
}

static bool hold_tick(struct writer *writer, const struct entry *entry, struct problem *problem)
{
    journal_add_inputs(writer->journal, &writer->progress, entry->inputs);
    if (entry->hashed)
        return hold_hash(writer, entry->hash, entry->sums, entry->ends_block, problem);
    journal_publish(writer->journal, &writer->progress);
    return true;
}

static bool write_entry(struct writer *writer, const struct entry *entry, struct problem *problem)
{
    const char *text = entry_text(entry);
    switch (entry->kind) {
    case ENTRY_CONTENT:
        return write_bytes(writer, CHUNK_CONTENT, 0, entry->data, entry->size, problem);
    case ENTRY_START: return write_start(writer, entry, problem);
    case ENTRY_PATH: return write_path(writer, entry, problem);
    case ENTRY_KEYFRAME:
    case ENTRY_STATE: return write_snapshot(writer, entry, problem);
    case ENTRY_NOTE:
        return write_bytes(writer, CHUNK_NOTE, entry->tick, text, strlen(text), problem);
    case ENTRY_END: return write_end(writer, entry, problem);
    default:
        return chunk_write(&writer->chunks, entry->chunk_kind, entry->tick, entry->data,
                           entry->size, problem);
    }
}

bool writer_put(struct writer *writer, const struct entry *entry, struct problem *problem)
{
    if (has_failed(&writer->failure, problem) ||
        !order_write(&writer->progress.order, entry, problem))
        return false;
    if (entry->kind == ENTRY_TICK) return hold_tick(writer, entry, problem);
    return settle(writer, write_entry(writer, entry, problem), problem);
}

bool writer_inputs(struct writer *writer, const simctl_input *inputs, struct problem *problem)
{
    struct entry entry = {
        .kind = ENTRY_TICK, .tick = writer->progress.order.tick + 1, .inputs = inputs};
    return writer_put(writer, &entry, problem);
}

bool writer_hash(struct writer *writer, uint64_t hash, const uint8_t *sums, struct problem *problem)
{
    return !has_failed(&writer->failure, problem) &&
           order_write_hash(&writer->progress.order, sums, problem) &&
           hold_hash(writer, hash, sums, false, problem);
}

bool writer_flush(struct writer *writer, struct problem *problem)
{
    return !has_failed(&writer->failure, problem) &&
           settle(writer, write_block(writer, false, problem), problem);
}

bool writer_reserve(struct writer *writer, uint32_t ticks, struct problem *problem)
{
    /* Enough for an end, and for a path. */
    size_t size = INDEX_CAPACITY * sizeof(struct index_item) + MESSAGE_SIZE + MAX_NAME_SIZE;
    return (columns_reserve(&writer->progress.order, ticks, &writer->scratch, &writer->payload) &&
            buffer_reserve(&writer->payload, size)) ||
           FAIL_MEMORY(problem);
}

static struct writer *allocate_writer(const struct writer_def *def, struct problem *problem)
{
    struct writer *writer = calloc(1, sizeof *writer);
    if (writer) {
        writer->chunks.sink = def->sink;
        writer->chunks.codec = def->codec;
        writer->owns_journal = !def->journal;
        writer->journal = def->journal ? def->journal : calloc(1, sizeof *writer->journal);
        if (writer->journal) return writer;
    }
    free(writer);
    problem_no_memory(problem);
    return NULL;
}

struct writer *writer_open(const struct writer_def *def, const struct header *header,
                           struct problem *problem)
{
    struct writer *writer = allocate_writer(def, problem);
    if (!writer) return NULL;
    writer->progress.order = order_begin(header);
    bool written = header_encode(header, begin_payload(writer), problem) &&
                   chunk_write_signature(&writer->chunks, problem) &&
                   write_payload(writer, CHUNK_HEADER, 0, problem);
    if (settle(writer, written, problem)) return writer;
    writer_free(writer);
    return NULL;
}

void writer_free(struct writer *writer)
{
    if (!writer) return;
    if (writer->owns_journal) free(writer->journal);
    buffer_free(&writer->chunks.packed);
    buffer_free(&writer->payload);
    buffer_free(&writer->scratch);
    free(writer);
}

uint64_t writer_journal_offset(const void *journal)
{
    struct progress progress;
    return journal && journal_load(journal, &progress) ? progress.position.offset : 0;
}

bool writer_rescue(const struct writer_def *def, enum ending ending, const char *text,
                   struct problem *problem)
{
    struct progress progress;
    bool loaded = def->journal && journal_load(def->journal, &progress);
    if (loaded && progress.order.stage == STAGE_ENDED) return true;
    if (!loaded || !journal_is_intact(def->journal, &progress))
        return FAIL(problem, VERDICT_ERROR,
                    "the recording cannot be finished: it was not begun, or the game wrote over "
                    "the ticks that were held back");
    struct writer *writer = allocate_writer(def, problem);
    if (!writer) return false;
    writer->progress = progress;
    writer->chunks.position = progress.position;
    struct entry end = {.kind = ENTRY_END, .ending = ending, .text = text};
    bool finished = writer_put(writer, &end, problem);
    writer_free(writer);
    return finished;
}
