#include "format/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/chunk.h"
#include "format/columns.h"
#include "format/header_codec.h"

struct block {
    enum chunk_kind expected; /* the next of its chunks; the hashes, between blocks */
    uint64_t first_tick;
    uint32_t ticks, next; /* ticks stays 0 until the inputs commit the block */
    struct buffer hashes, sums;
};

struct reader {
    struct chunk_reader chunks;
    struct header header;
    struct order order;
    struct entry entry;
    struct block block;
    struct column_reader columns;
    struct buffer payload; /* of any chunk that is not part of a block */
    struct reader_sizes sizes;
    struct problem failure;
};

static bool blame_chunk(const struct reader *reader, struct problem *problem)
{
    chunk_blame(&reader->chunks, problem);
    return false;
}

/* Checks the entry's place. With intact chunks, a wrong one is the mistake of whatever wrote it. */
static bool accept_entry(struct reader *reader, struct problem *problem)
{
    if (order_read(&reader->order, &reader->entry, problem)) return true;
    if (problem->verdict != VERDICT_TRUNCATED) return false;
    struct problem cause = *problem;
    chunk_blame(&reader->chunks, problem);
    text_append(problem->message, sizeof problem->message, " where %s,", cause.message);
    return false;
}

static bool take_hashes(struct reader *reader, struct problem *problem)
{
    struct block *block = &reader->block;
    if (!chunk_unpack(&reader->chunks, &block->hashes, problem)) return false;
    block->first_tick = reader->chunks.chunk.tick;
    block->expected = reader->header.has_sums ? CHUNK_SUMS : CHUNK_INPUTS;
    return block->hashes.size % 8 == 0 || blame_chunk(reader, problem);
}

static bool take_sums(struct reader *reader, struct problem *problem)
{
    struct block *block = &reader->block;
    if (!chunk_unpack(&reader->chunks, &block->sums, problem)) return false;
    block->expected = CHUNK_INPUTS;
    return block->sums.size == block->hashes.size / 8 * SUMS_SIZE || blame_chunk(reader, problem);
}

static bool take_inputs(struct reader *reader, struct problem *problem)
{
    struct block *block = &reader->block;
    uint32_t ticks = 0;
    if (!chunk_unpack(&reader->chunks, &reader->columns.payload, problem)) return false;
    if (!column_reader_load(&reader->columns, &reader->order, &ticks, problem))
        return problem->verdict == VERDICT_TRUNCATED && blame_chunk(reader, problem);
    size_t hashed = block->hashes.size / 8;
    if (ticks != hashed && ticks != hashed + 1) return blame_chunk(reader, problem);
    block->ticks = ticks;
    block->next = 0;
    block->expected = CHUNK_HASHES;
    return true;
}

static bool take_block_chunk(struct reader *reader, struct problem *problem)
{
    const struct chunk *chunk = &reader->chunks.chunk;
    if (chunk->kind != reader->block.expected) return blame_chunk(reader, problem);
    if (chunk->kind == CHUNK_HASHES) return take_hashes(reader, problem);
    if (chunk->tick != reader->block.first_tick) return blame_chunk(reader, problem);
    return chunk->kind == CHUNK_SUMS ? take_sums(reader, problem) : take_inputs(reader, problem);
}

static bool next_tick(struct reader *reader, struct problem *problem)
{
    struct block *block = &reader->block;
    struct entry *entry = &reader->entry;
    size_t row = block->next++;
    entry->kind = ENTRY_TICK;
    entry->tick = block->first_tick + row;
    entry->inputs = column_reader_next(&reader->columns);
    entry->hashed = row * 8 < block->hashes.size;
    entry->hash = entry->hashed ? load_u64(block->hashes.data + row * 8) : 0;
    entry->sums =
        entry->hashed && reader->header.has_sums ? block->sums.data + row * SUMS_SIZE : NULL;
    entry->ends_block = block->next == block->ticks;
    return accept_entry(reader, problem);
}

/* Makes a string of part of the payload, in place, over the byte after it. */
static bool decode_text(struct reader *reader, size_t offset, size_t size, struct problem *problem)
{
    if (!buffer_reserve(&reader->payload, 1)) return FAIL_MEMORY(problem);
    char *text = (char *)reader->payload.data + offset;
    text[size] = '\0';
    reader->entry.text = text;
    return strlen(text) == size || blame_chunk(reader, problem);
}

static bool decode_start(struct reader *reader, struct problem *problem)
{
    const struct buffer *payload = &reader->payload;
    bool has_sums = reader->header.has_sums;
    if (payload->size != 8u + (has_sums ? SUMS_SIZE : 0)) return blame_chunk(reader, problem);
    reader->entry.hashed = true;
    reader->entry.hash = load_u64(payload->data);
    reader->entry.sums = has_sums ? payload->data + 8 : NULL;
    return true;
}

static bool decode_path(struct reader *reader, struct problem *problem)
{
    struct cursor cursor = {reader->payload.data, reader->payload.size, false};
    reader->entry.parent = cursor_u32(&cursor);
    reader->entry.type = cursor_u32(&cursor);
    if (cursor.overrun) return blame_chunk(reader, problem);
    return decode_text(reader, reader->payload.size - cursor.left, cursor.left, problem);
}

static bool index_is_sound(struct cursor *cursor, const struct chunk *end)
{
    uint32_t count = cursor_u32(cursor);
    uint64_t last_tick = 0;
    uint64_t last_offset = 0;
    if (count > INDEX_CAPACITY) return false;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t tick = cursor_u64(cursor);
        uint64_t offset = cursor_u64(cursor);
        if (tick < last_tick || offset <= last_offset) return false;
        last_tick = tick;
        last_offset = offset;
    }
    return last_tick <= end->tick && last_offset < end->start.offset;
}

static bool decode_end(struct reader *reader, struct problem *problem)
{
    const struct chunk *chunk = &reader->chunks.chunk;
    struct cursor cursor = {reader->payload.data, reader->payload.size, false};
    uint64_t running_hash = cursor_u64(&cursor);
    uint32_t ending = cursor_u32(&cursor);
    uint32_t text_size = cursor_u32(&cursor);
    size_t text_offset = reader->payload.size - cursor.left;
    cursor_take(&cursor, text_size);
    bool has_index = index_is_sound(&cursor, chunk);
    uint64_t offset = cursor_u64(&cursor);
    const uint8_t *magic = cursor_take(&cursor, END_MAGIC_SIZE);
    if (!has_index || !magic || memcmp(magic, END_MAGIC, END_MAGIC_SIZE) != 0 || cursor.left > 0 ||
        chunk->deflated || offset != chunk->start.offset ||
        running_hash != chunk->start.running_hash)
        return blame_chunk(reader, problem);
    reader->entry.ending = ending < ENDING_COUNT ? (enum ending)ending : ENDING_COUNT;
    return decode_text(reader, text_offset, text_size, problem) &&
           chunk_read_nothing(&reader->chunks, problem);
}

static bool decode_entry(struct reader *reader, struct problem *problem)
{
    static const enum entry_kind entry_kinds[] = {
        [CHUNK_CONTENT] = ENTRY_CONTENT, [CHUNK_START] = ENTRY_START,
        [CHUNK_PATH] = ENTRY_PATH,       [CHUNK_KEYFRAME] = ENTRY_KEYFRAME,
        [CHUNK_STATE] = ENTRY_STATE,     [CHUNK_NOTE] = ENTRY_NOTE,
        [CHUNK_END] = ENTRY_END,         [CHUNK_UNKNOWN] = ENTRY_UNKNOWN,
    };
    const struct chunk *chunk = &reader->chunks.chunk;
    struct entry *entry = &reader->entry;
    bool may_split_block = chunk->kind == CHUNK_NOTE || chunk->kind == CHUNK_UNKNOWN;
    if (chunk->kind == CHUNK_HEADER || (reader->block.expected != CHUNK_HASHES && !may_split_block))
        return blame_chunk(reader, problem);
    entry->kind = entry_kinds[chunk->kind];
    entry->tick = chunk->tick;
    if (chunk->kind == CHUNK_KEYFRAME || chunk->kind == CHUNK_STATE) {
        entry->size = chunk->raw_size;
        return true;
    }
    if (!chunk_unpack(&reader->chunks, &reader->payload, problem)) return false;
    switch (chunk->kind) {
    case CHUNK_START: return decode_start(reader, problem);
    case CHUNK_PATH: return decode_path(reader, problem);
    case CHUNK_NOTE: return decode_text(reader, 0, reader->payload.size, problem);
    case CHUNK_END: return decode_end(reader, problem);
    default:
        if (chunk->kind == CHUNK_UNKNOWN) memcpy(entry->chunk_kind, chunk->name, CHUNK_NAME_SIZE);
        entry->data = reader->payload.data;
        entry->size = reader->payload.size;
        return true;
    }
}

static bool read_chunk(struct reader *reader, struct problem *problem)
{
    if (!chunk_read(&reader->chunks, problem)) return false;
    enum chunk_kind kind = reader->chunks.chunk.kind;
    uint64_t size = reader->chunks.position.offset - reader->chunks.chunk.start.offset;
    reader->sizes.total = reader->chunks.position.offset;
    if (kind == CHUNK_INPUTS) reader->sizes.inputs += size;
    if (kind == CHUNK_HASHES) reader->sizes.hashes += size;
    if (kind == CHUNK_SUMS) reader->sizes.sums += size;
    if (kind == CHUNK_KEYFRAME || kind == CHUNK_STATE) reader->sizes.keyframes += size;
    return true;
}

static bool next_from_file(struct reader *reader, struct problem *problem)
{
    memset(&reader->entry, 0, sizeof reader->entry);
    while (reader->block.next == reader->block.ticks) {
        if (!read_chunk(reader, problem)) return false;
        enum chunk_kind kind = reader->chunks.chunk.kind;
        if (kind != CHUNK_HASHES && kind != CHUNK_SUMS && kind != CHUNK_INPUTS)
            return decode_entry(reader, problem) && accept_entry(reader, problem);
        if (!take_block_chunk(reader, problem)) return false;
    }
    return next_tick(reader, problem);
}

/* Ticks past the damage are lost with it, since no state can be reached over a gap in the inputs.
 */
static void tell_loss(struct reader *reader, struct problem *problem)
{
    bool is_end = false;
    uint64_t last = chunk_find_last_tick(&reader->chunks, &is_end);
    order_append_place(&reader->order, problem);
    if (last > reader->order.tick)
        text_append(problem->message, sizeof problem->message,
                    ", so ticks %" PRIu64 " to %s%" PRIu64 " are lost", reader->order.tick + 1,
                    is_end ? "" : "at least ", last);
}

static void give_up(struct reader *reader, struct problem *problem)
{
    if (problem->verdict == VERDICT_TRUNCATED) tell_loss(reader, problem);
    reader->failure = *problem;
    memset(&reader->entry, 0, sizeof reader->entry);
}

const struct entry *reader_next(struct reader *reader, struct problem *problem)
{
    if (has_failed(&reader->failure, problem)) return NULL;
    bool in_block = reader->block.next < reader->block.ticks;
    if (in_block ? next_tick(reader, problem)
                 : reader->order.stage == STAGE_ENDED || next_from_file(reader, problem))
        return &reader->entry;
    give_up(reader, problem);
    return NULL;
}

bool reader_unpack(struct reader *reader, struct problem *problem)
{
    struct entry *entry = &reader->entry;
    if ((entry->kind != ENTRY_KEYFRAME && entry->kind != ENTRY_STATE) || entry->data) return true;
    if (chunk_unpack(&reader->chunks, &reader->payload, problem)) {
        entry->data = reader->payload.data;
        return true;
    }
    /* Without a codec or the memory, the caller may still go on past this entry. */
    if (problem->verdict == VERDICT_TRUNCATED) give_up(reader, problem);
    return false;
}

static bool read_header(struct reader *reader, struct problem *problem)
{
    if (!chunk_read_signature(&reader->chunks, problem) || !read_chunk(reader, problem))
        return false;
    if (reader->chunks.chunk.kind != CHUNK_HEADER) return blame_chunk(reader, problem);
    if (!chunk_unpack(&reader->chunks, &reader->payload, problem) ||
        !header_decode(&reader->payload, &reader->header, problem))
        return false;
    reader->order = order_begin(&reader->header);
    return column_reader_init(&reader->columns, &reader->header) || FAIL_MEMORY(problem);
}

struct reader *reader_open(struct source source, const struct codec *codec, struct problem *problem)
{
    struct reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        problem_no_memory(problem);
        return NULL;
    }
    reader->chunks.source = source;
    reader->chunks.codec = codec;
    reader->block.expected = CHUNK_HASHES;
    if (read_header(reader, problem)) return reader;
    if (problem->verdict == VERDICT_TRUNCATED)
        problem_set(problem, VERDICT_UNUSABLE, "%s in its header", problem->message);
    reader_free(reader);
    return NULL;
}

const struct header *reader_header(const struct reader *reader)
{
    return &reader->header;
}

struct reader_sizes reader_sizes(const struct reader *reader)
{
    return reader->sizes;
}

void reader_free(struct reader *reader)
{
    if (!reader) return;
    header_free(&reader->header);
    column_reader_free(&reader->columns);
    buffer_free(&reader->chunks.stored);
    buffer_free(&reader->block.hashes);
    buffer_free(&reader->block.sums);
    buffer_free(&reader->payload);
    free(reader);
}
