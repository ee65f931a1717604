#include "format/spec_reader.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>
#define ZLIB_CONST
#include <zlib.h>

#define NEED(condition) ((condition) ? (void)0 : give_up(#condition))

static _Noreturn void give_up(const char *condition)
{
    fprintf(stderr, "the file breaks docs/format.md: %s\n", condition);
    abort();
}

struct span {
    const uint8_t *at;
    size_t size;
};

static struct span take(struct span *from, size_t size)
{
    NEED(size <= from->size);
    struct span taken = {from->at, size};
    from->at += size;
    from->size -= size;
    return taken;
}

static uint64_t number(struct span *from, size_t size)
{
    struct span bytes = take(from, size);
    uint64_t value = 0;
    while (size > 0) value = value << 8 | bytes.at[--size];
    return value;
}

static size_t varint(struct span *from)
{
    size_t byte = number(from, 1);
    return byte < 128 ? byte : byte - 128 + 128 * varint(from);
}

void spec_print_bytes(FILE *out, const void *bytes, size_t size)
{
    fputs(" x", out);
    for (size_t i = 0; i < size; i++) fprintf(out, "%02x", ((const uint8_t *)bytes)[i]);
}

static void print_span(FILE *out, struct span span)
{
    spec_print_bytes(out, span.at, span.size);
}

static void print_number(FILE *out, struct span *from, size_t size)
{
    fprintf(out, " %" PRIu64, number(from, size));
}

struct spec_chunk {
    char kind[5];
    uint64_t tick;
    uint32_t link;
    uint8_t *raw; /* on the heap */
    size_t raw_size;
};

static struct spec_chunk take_chunk(struct span *file)
{
    struct spec_chunk chunk = {0};
    struct span frame = take(file, 40);
    const uint8_t *start = frame.at;
    memcpy(chunk.kind, take(&frame, 4).at, 4);
    uint64_t flags = number(&frame, 4);
    struct span stored = take(file, number(&frame, 4));
    chunk.raw_size = number(&frame, 4);
    chunk.tick = number(&frame, 8);
    NEED(number(&frame, 8) == XXH3_64bits_withSeed(stored.at, stored.size, XXH3_64bits(start, 24)));
    chunk.link = (uint32_t)number(&frame, 4);
    NEED(number(&frame, 4) == (uint32_t)XXH3_64bits(start, 36));
    chunk.raw = calloc(chunk.raw_size + 1, 1);
    NEED(chunk.raw && flags <= 1);
    if (flags == 0) {
        NEED(stored.size == chunk.raw_size);
        memcpy(chunk.raw, stored.at, stored.size);
        return chunk;
    }
    z_stream stream = {.next_in = stored.at,
                       .avail_in = (uInt)stored.size,
                       .next_out = chunk.raw,
                       .avail_out = (uInt)chunk.raw_size};
    NEED(inflateInit2(&stream, -15) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END);
    NEED(stream.avail_in == 0 && stream.avail_out == 0);
    inflateEnd(&stream);
    return chunk;
}

struct spec_reader {
    FILE *out;
    size_t players;
    bool has_sums;
    struct spec_chunk hashes, sums;
};

static void print_layout(FILE *out, struct span *layout)
{
    static const size_t widths[] = {1, 1, 1, 1, 4, 4, 4, 4, 4, 8};
    print_number(out, layout, 1);
    for (uint64_t fields = number(layout, 4); fields > 0; fields--) {
        print_span(out, take(layout, number(layout, 4)));
        for (size_t i = 0; i < sizeof widths / sizeof widths[0]; i++)
            print_number(out, layout, widths[i]);
        for (uint64_t enumerators = number(layout, 4); enumerators > 0; enumerators--) {
            print_span(out, take(layout, number(layout, 4)));
            print_number(out, layout, 8);
        }
    }
}

static void print_header(struct spec_reader *reader, struct span *payload)
{
    while (payload->size > 0) {
        uint64_t id = number(payload, 4);
        struct span fact = take(payload, number(payload, 4));
        fprintf(reader->out, "\n%" PRIu64 ":", id);
        if (id <= 9) {
            uint64_t value = number(&fact, 8);
            if (id == 1) reader->players = value;
            if (id == 9) reader->has_sums = value;
            fprintf(reader->out, " %" PRIu64, value);
        } else if (id == 100 || id == 101) {
            print_layout(reader->out, &fact);
        } else {
            print_span(reader->out, take(&fact, fact.size));
        }
        NEED(fact.size == 0);
    }
}

struct spec_input {
    size_t shape;
    uint8_t *bytes;
};

static void take_seat(struct span *payload, size_t ticks, struct spec_input *inputs)
{
    size_t largest_shape = 0;
    for (size_t tick = 0; tick < ticks;) {
        size_t length = varint(payload);
        size_t shape = varint(payload);
        NEED(length >= 1 && tick + length <= ticks);
        if (shape > largest_shape) largest_shape = shape;
        for (; length > 0; length--)
            inputs[tick++] = (struct spec_input){shape, calloc(shape + 1, 1)};
    }
    uint8_t last = 0;
    size_t repeats = 0;
    for (size_t byte = 0; byte + 1 < largest_shape; byte++) {
        for (size_t tick = 0; tick < ticks; tick++) {
            if (byte + 1 >= inputs[tick].shape) continue;
            if (repeats == 0) {
                uint64_t difference = number(payload, 1);
                repeats = difference == 0 ? number(payload, 1) + 1 : 1;
                last = (uint8_t)(last + difference);
            }
            repeats--;
            inputs[tick].bytes[byte] = last;
        }
    }
    NEED(repeats == 0);
}

static void print_block(struct spec_reader *reader, uint64_t first, struct span *payload)
{
    size_t ticks = number(payload, 4);
    NEED(ticks >= 1 && ticks <= 4096 && reader->players >= 1 && reader->hashes.tick == first);
    struct spec_input *inputs = calloc(reader->players * ticks, sizeof *inputs);
    NEED(inputs);
    for (size_t seat = 0; seat < reader->players; seat++)
        take_seat(payload, ticks, inputs + seat * ticks);
    struct span hashes = {reader->hashes.raw, reader->hashes.raw_size};
    struct span sums = {reader->sums.raw, reader->sums.raw_size};
    for (size_t tick = 0; tick < ticks; tick++) {
        fprintf(reader->out, "\ntick %" PRIu64, first + tick);
        for (size_t seat = 0; seat < reader->players; seat++) {
            struct spec_input input = inputs[seat * ticks + tick];
            if (input.shape == 0) fputs(" empty", reader->out);
            if (input.shape > 0) spec_print_bytes(reader->out, input.bytes, input.shape - 1);
            free(input.bytes);
        }
        if (hashes.size == 0 && tick + 1 == ticks) break;
        print_number(reader->out, &hashes, 8);
        if (reader->has_sums) print_span(reader->out, take(&sums, 32));
    }
    NEED(hashes.size == 0 && sums.size == 0);
    free(inputs);
}

static bool is(const struct spec_chunk *chunk, const char *kind)
{
    return strcmp(chunk->kind, kind) == 0;
}

static void print_chunk(struct spec_reader *reader, const struct spec_chunk *chunk,
                        uint64_t running_hash)
{
    FILE *out = reader->out;
    struct span payload = {chunk->raw, chunk->raw_size};
    if (!is(chunk, "INPT")) fprintf(out, "\n%s %" PRIu64, chunk->kind, chunk->tick);
    if (is(chunk, "HEAD")) {
        print_header(reader, &payload);
    } else if (is(chunk, "INPT")) {
        print_block(reader, chunk->tick, &payload);
    } else if (is(chunk, "STRT")) {
        print_number(out, &payload, 8);
        if (reader->has_sums) print_span(out, take(&payload, 32));
    } else if (is(chunk, "PATH")) {
        print_number(out, &payload, 4);
        print_number(out, &payload, 4);
        print_span(out, take(&payload, payload.size));
    } else if (is(chunk, "ENDS")) {
        NEED(number(&payload, 8) == running_hash);
        print_number(out, &payload, 4);
        print_span(out, take(&payload, number(&payload, 4)));
        take(&payload, number(&payload, 4) * 16 + 12);
    } else {
        NEED(is(chunk, "CONT") || is(chunk, "KEYF") || chunk->kind[0] >= 'a');
        print_span(out, take(&payload, payload.size));
    }
    NEED(payload.size == 0);
}

void spec_print(const uint8_t *file, size_t size, FILE *out)
{
    struct spec_reader reader = {.out = out};
    struct span rest = {file, size};
    NEED(memcmp(take(&rest, 8).at, "\x89\x53\x49\x4d\x0d\x0a\x1a\x0a", 8) == 0 &&
         number(&rest, 4) == 1);
    uint64_t running_hash = XXH3_64bits(file, 12);
    for (bool ended = false; !ended;) {
        const uint8_t *frame = rest.at;
        struct spec_chunk chunk = take_chunk(&rest);
        NEED(chunk.link == (uint32_t)running_hash);
        ended = is(&chunk, "ENDS");
        if (is(&chunk, "HASH") || is(&chunk, "sums")) {
            struct spec_chunk *kept = is(&chunk, "HASH") ? &reader.hashes : &reader.sums;
            free(kept->raw);
            *kept = chunk;
        } else {
            print_chunk(&reader, &chunk, running_hash);
            free(chunk.raw);
        }
        running_hash = XXH3_64bits_withSeed(frame, 40, running_hash);
    }
    NEED(rest.size == 0);
    free(reader.hashes.raw);
    free(reader.sums.raw);
}

static struct spec_chunk chunk_at(const uint8_t *file, size_t size, uint64_t offset,
                                  const char *kind)
{
    struct span rest = {file, size};
    take(&rest, offset);
    struct spec_chunk chunk = take_chunk(&rest);
    NEED(is(&chunk, kind));
    return chunk;
}

size_t spec_index(const uint8_t *file, size_t size, uint64_t ticks[1024])
{
    struct span tail = {file + size - 12, 12};
    struct spec_chunk end = chunk_at(file, size, number(&tail, 8), "ENDS");
    NEED(memcmp(tail.at, "SREC", 4) == 0);
    struct span payload = {end.raw, end.raw_size};
    take(&payload, 12);
    take(&payload, number(&payload, 4));
    size_t count = number(&payload, 4);
    NEED(count <= 1024);
    for (size_t i = 0; i < count; i++) {
        ticks[i] = number(&payload, 8);
        struct spec_chunk keyframe = chunk_at(file, size, number(&payload, 8), "KEYF");
        NEED(keyframe.tick == ticks[i]);
        free(keyframe.raw);
    }
    free(end.raw);
    return count;
}
