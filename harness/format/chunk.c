#include "format/chunk.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "format/entry.h"
#include "format/foreign.h"
#include "format/header.h"

enum {
    FLAG_DEFLATED = 1,
    BEST_DEFLATE_RATIO = 1032, /* a match of 258 bytes takes two bits or more */
    SMALLEST_DEFLATED = 48,
    FIRST_READ_SIZE = 64 << 10,
    MOST_ZEROS_READ = 256 << 20, /* a stream may be endless */
    MOST_SEARCHED = 512 << 20
};

static const struct {
    const char *name;
    uint32_t limit;
    /* Sums are all but random, and a replay should not pay for them; the end is found by seeking.
     */
    bool always_stored;
} kinds[] = {
    [CHUNK_HEADER] = {"HEAD", MAX_HEADER_SIZE, false},
    [CHUNK_CONTENT] = {"CONT", MAX_CONTENT_SIZE, false},
    [CHUNK_START] = {"STRT", 8 + SUMS_SIZE, true},
    [CHUNK_HASHES] = {"HASH", BLOCK_TICKS * 8, false},
    [CHUNK_SUMS] = {"sums", BLOCK_TICKS *SUMS_SIZE, true},
    [CHUNK_INPUTS] = {"INPT", 32u << 20, false},
    [CHUNK_PATH] = {"PATH", 8 + MAX_NAME_SIZE, false},
    [CHUNK_KEYFRAME] = {"KEYF", MAX_STATE_SIZE, false},
    [CHUNK_STATE] = {"stat", MAX_STATE_SIZE, false},
    [CHUNK_NOTE] = {"note", MAX_TEXT_SIZE, false},
    [CHUNK_END] = {"ENDS", 2 * MAX_TEXT_SIZE, true},
    [CHUNK_UNKNOWN] = {"", MAX_STATE_SIZE, false},
};

const char *chunk_name(enum chunk_kind kind)
{
    return kinds[kind].name;
}

enum chunk_kind chunk_kind_named(const char name[CHUNK_NAME_SIZE])
{
    enum chunk_kind kind = CHUNK_HEADER;
    while (kind < CHUNK_UNKNOWN && memcmp(name, kinds[kind].name, CHUNK_NAME_SIZE) != 0) kind++;
    return kind;
}

static bool is_letters(const char name[CHUNK_NAME_SIZE])
{
    for (int i = 0; i < CHUNK_NAME_SIZE; i++) {
        int lower = name[i] | 0x20;
        if (lower < 'a' || lower > 'z') return false;
    }
    return true;
}

bool chunk_may_be_skipped(const char name[CHUNK_NAME_SIZE])
{
    return is_letters(name) && name[0] >= 'a';
}

static uint64_t checksum(const uint8_t *frame, const void *stored, size_t size)
{
    return hash_bytes_seeded(stored, size, hash_bytes(frame, AT_CHECKSUM));
}

static uint32_t frame_check(const uint8_t *frame)
{
    return (uint32_t)hash_bytes(frame, AT_FRAME_CHECK);
}

/* A frame has its payload's checksum, so hashing the frames covers the file. */
static void advance(struct chunk_position *position, const uint8_t *frame)
{
    position->offset += FRAME_SIZE + (uint64_t)load_u32(frame + AT_STORED_SIZE);
    position->running_hash = hash_bytes_seeded(frame, FRAME_SIZE, position->running_hash);
}

void chunk_seal(struct chunk_position *position, uint8_t frame[FRAME_SIZE], const void *stored)
{
    store_u64(frame + AT_CHECKSUM, checksum(frame, stored, load_u32(frame + AT_STORED_SIZE)));
    store_u32(frame + AT_LINK, (uint32_t)position->running_hash);
    store_u32(frame + AT_FRAME_CHECK, frame_check(frame));
    advance(position, frame);
}

static struct chunk_position after_signature(const uint8_t *signature)
{
    return (struct chunk_position){SIGNATURE_SIZE, hash_bytes(signature, SIGNATURE_SIZE)};
}

bool chunk_write_signature(struct chunk_writer *writer, struct problem *problem)
{
    uint8_t signature[SIGNATURE_SIZE] = FILE_MAGIC;
    store_u32(signature + FILE_MAGIC_SIZE, FORMAT_VERSION);
    writer->position = after_signature(signature);
    return writer->sink.write(writer->sink.context, signature, sizeof signature, problem);
}

bool chunk_write(struct chunk_writer *writer, const char name[CHUNK_NAME_SIZE], uint64_t tick,
                 const void *payload, size_t size, struct problem *problem)
{
    bool deflated = false;
    if (writer->codec && size >= SMALLEST_DEFLATED &&
        !kinds[chunk_kind_named(name)].always_stored) {
        writer->packed.size = 0;
        if (!writer->codec->deflate(payload, size, &writer->packed)) return FAIL_MEMORY(problem);
        deflated = writer->packed.size < size - size / 16;
    }
    const void *stored = deflated ? writer->packed.data : payload;
    size_t stored_size = deflated ? writer->packed.size : size;

    uint8_t frame[FRAME_SIZE];
    memcpy(frame, name, CHUNK_NAME_SIZE);
    store_u32(frame + AT_FLAGS, deflated ? FLAG_DEFLATED : 0);
    store_u32(frame + AT_STORED_SIZE, (uint32_t)stored_size);
    store_u32(frame + AT_RAW_SIZE, (uint32_t)size);
    store_u64(frame + AT_TICK, tick);
    chunk_seal(&writer->position, frame, stored);

    struct sink sink = writer->sink;
    return sink.write(sink.context, frame, sizeof frame, problem) &&
           (stored_size == 0 || sink.write(sink.context, stored, stored_size, problem));
}

static bool read_bytes(struct chunk_reader *reader, void *data, size_t size, size_t *got,
                       struct problem *problem)
{
    *got = 0;
    return reader->source.read(reader->source.context, data, size, got, problem);
}

static bool cut_short(struct problem *problem)
{
    return FAIL(problem, VERDICT_TRUNCATED, "the recording is cut short");
}

void chunk_blame(const struct chunk_reader *reader, struct problem *problem)
{
    problem_set(problem, VERDICT_TRUNCATED, "the recording is damaged at byte %" PRIu64 ",",
                reader->chunk.start.offset);
}

static bool damaged(const struct chunk_reader *reader, struct problem *problem)
{
    chunk_blame(reader, problem);
    return false;
}

static bool is_zeros(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static bool ends_in_zeros(struct problem *problem)
{
    return FAIL(problem, VERDICT_TRUNCATED, "the recording ends in zeros");
}

/* For bytes that fail their check. A power cut leaves a file at its full size but with zeros for
 * what had not reached the disk, which deserves its own words. */
static bool failed_check(struct chunk_reader *reader, const uint8_t *bytes, size_t size,
                         struct problem *problem)
{
    if (size == 0 || bytes[size - 1] != 0) return damaged(reader, problem);
    uint8_t rest[4096];
    size_t got = sizeof rest;
    for (size_t total = 0; got == sizeof rest && total < MOST_ZEROS_READ; total += got) {
        if (!read_bytes(reader, rest, sizeof rest, &got, problem)) return false;
        if (!is_zeros(rest, got)) return damaged(reader, problem);
    }
    return ends_in_zeros(problem);
}

bool chunk_read_signature(struct chunk_reader *reader, struct problem *problem)
{
    uint8_t start[FOREIGN_SAMPLE_SIZE];
    size_t got = 0;
    if (!read_bytes(reader, start, SIGNATURE_SIZE, &got, problem)) return false;
    if (got == 0 || memcmp(start, FILE_MAGIC, got < FILE_MAGIC_SIZE ? got : FILE_MAGIC_SIZE) != 0) {
        size_t more = 0;
        if (got < SIGNATURE_SIZE ||
            read_bytes(reader, start + got, sizeof start - got, &more, problem))
            foreign_explain(start, got + more, problem);
        return false;
    }
    if (got < SIGNATURE_SIZE) return cut_short(problem);
    uint32_t version = load_u32(start + FILE_MAGIC_SIZE);
    reader->chunk.start.offset = FILE_MAGIC_SIZE;
    if (version == 0) return failed_check(reader, start, got, problem);
    if (version > FORMAT_VERSION) {
        foreign_explain_version(version, problem);
        return false;
    }
    reader->position = after_signature(start);
    return true;
}

/* Only for a frame that passed its check, so that damage never reads as anything else. */
static bool accept_frame(struct chunk_reader *reader, const uint8_t *frame, struct problem *problem)
{
    struct chunk *chunk = &reader->chunk;
    uint32_t flags = load_u32(frame + AT_FLAGS);
    uint32_t stored_size = load_u32(frame + AT_STORED_SIZE);
    memcpy(chunk->name, frame, CHUNK_NAME_SIZE);
    chunk->kind = chunk_kind_named(chunk->name);
    chunk->deflated = flags & FLAG_DEFLATED;
    chunk->raw_size = load_u32(frame + AT_RAW_SIZE);
    chunk->tick = load_u64(frame + AT_TICK);
    if (load_u32(frame + AT_LINK) != (uint32_t)reader->position.running_hash ||
        !is_letters(chunk->name))
        return damaged(reader, problem);
    if (flags > FLAG_DEFLATED ||
        (chunk->kind == CHUNK_UNKNOWN && !chunk_may_be_skipped(chunk->name)))
        return FAIL(problem, VERDICT_UNUSABLE,
                    "the %.4s chunk at byte %" PRIu64 " needs a newer simctl", chunk->name,
                    chunk->start.offset);
    if (chunk->raw_size > kinds[chunk->kind].limit)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "the %.4s chunk at byte %" PRIu64 " is past the limit of %" PRIu32 " bytes",
                    chunk->name, chunk->start.offset, kinds[chunk->kind].limit);
    uint64_t reach = (uint64_t)stored_size * (chunk->deflated ? BEST_DEFLATE_RATIO : 1);
    if (chunk->raw_size < stored_size || chunk->raw_size > reach) return damaged(reader, problem);
    return true;
}

/* Memory grows with the bytes that arrive, never with what the frame claims. */
static bool read_payload(struct chunk_reader *reader, size_t size, struct problem *problem)
{
    struct buffer *stored = &reader->stored;
    stored->size = 0;
    if (!buffer_reserve(stored, 0)) return FAIL_MEMORY(problem);
    while (stored->size < size) {
        size_t step = stored->size < FIRST_READ_SIZE ? FIRST_READ_SIZE : stored->size;
        if (step > size - stored->size) step = size - stored->size;
        uint8_t *room = buffer_extend(stored, step);
        size_t got = 0;
        if (!room) return FAIL_MEMORY(problem);
        if (!read_bytes(reader, room, step, &got, problem)) return false;
        if (got < step) return cut_short(problem);
    }
    return true;
}

bool chunk_read(struct chunk_reader *reader, struct problem *problem)
{
    uint8_t frame[FRAME_SIZE];
    size_t got = 0;
    reader->chunk.start = reader->position;
    if (!read_bytes(reader, frame, sizeof frame, &got, problem)) return false;
    if (got < sizeof frame)
        return got > 0 && is_zeros(frame, got) ? ends_in_zeros(problem) : cut_short(problem);
    if (load_u32(frame + AT_FRAME_CHECK) != frame_check(frame))
        return failed_check(reader, frame, sizeof frame, problem);
    if (!accept_frame(reader, frame, problem) ||
        !read_payload(reader, load_u32(frame + AT_STORED_SIZE), problem))
        return false;
    const struct buffer *stored = &reader->stored;
    if (load_u64(frame + AT_CHECKSUM) != checksum(frame, stored->data, stored->size))
        return failed_check(reader, stored->data, stored->size, problem);
    advance(&reader->position, frame);
    return true;
}

bool chunk_unpack(struct chunk_reader *reader, struct buffer *raw, struct problem *problem)
{
    if (!reader->chunk.deflated) {
        struct buffer spare = *raw;
        *raw = reader->stored;
        reader->stored = spare;
        return true;
    }
    if (!reader->codec)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "the recording is deflated, and this program was built without zlib; "
                    "`simctl convert --store` makes a copy that it can read");
    raw->size = 0;
    if (!buffer_extend(raw, reader->chunk.raw_size)) return FAIL_MEMORY(problem);
    return reader->codec->inflate(reader->stored.data, reader->stored.size, raw->data, raw->size) ||
           damaged(reader, problem);
}

uint64_t chunk_find_last_tick(struct chunk_reader *reader, bool *is_end)
{
    uint8_t window[4096];
    struct problem ignored;
    uint64_t tick = 0;
    size_t size = 0;
    size_t got = 0;
    for (uint64_t total = 0; total < MOST_SEARCHED; total += got) {
        if (!read_bytes(reader, window + size, sizeof window - size, &got, &ignored) || got == 0)
            break;
        size += got;
        size_t at = 0;
        for (; at + FRAME_SIZE <= size; at++) {
            const uint8_t *frame = window + at;
            if (frame[AT_FLAGS + 1] != 0 || !is_letters((const char *)frame) ||
                load_u32(frame + AT_FRAME_CHECK) != frame_check(frame) ||
                load_u64(frame + AT_TICK) < tick)
                continue;
            tick = load_u64(frame + AT_TICK);
            *is_end = chunk_kind_named((const char *)frame) == CHUNK_END;
        }
        memmove(window, window + at, size -= at);
    }
    return tick;
}

bool chunk_read_nothing(struct chunk_reader *reader, struct problem *problem)
{
    uint8_t byte = 0;
    size_t got = 0;
    if (!read_bytes(reader, &byte, 1, &got, problem)) return false;
    if (got == 0) return true;
    return FAIL(problem, VERDICT_TRUNCATED,
                "the recording is damaged at byte %" PRIu64 ", where more follows its end,",
                reader->position.offset);
}
