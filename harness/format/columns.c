#include "format/columns.h"

#include <stdlib.h>
#include <string.h>

#include "format/chunk.h"

enum { VARINT_MORE = 0x80, VARINT_BITS = 21, LONGEST_REPEAT = 256 };

/* Ticks in a row at which a seat's input has one shape. */
struct run {
    uint32_t ticks, shape;
};

struct seat_cursor {
    struct cursor runs;
    size_t row;                /* where its next input is, among the reader's rows */
    uint32_t ticks_left, size; /* of the current run */
};

/* What a seat's runs add up to. */
struct extent {
    uint32_t widest, rows; /* rows are the inputs that have any bytes */
    size_t bytes;
};

static void put_varint(struct buffer *out, uint32_t value)
{
    for (; value >= VARINT_MORE; value >>= 7) buffer_put_u8(out, (uint8_t)(value | VARINT_MORE));
    buffer_put_u8(out, (uint8_t)value);
}

static uint32_t take_varint(struct cursor *cursor)
{
    uint32_t value = 0;
    for (uint32_t shift = 0; shift < VARINT_BITS; shift += 7) {
        uint32_t byte = cursor_u8(cursor);
        value |= (byte % VARINT_MORE) << shift;
        if (byte < VARINT_MORE) return value;
    }
    cursor->overrun = true;
    return 0;
}

static struct run take_run(struct cursor *cursor)
{
    struct run run;
    run.ticks = take_varint(cursor);
    run.shape = take_varint(cursor);
    return run;
}

bool shape_is_valid(const struct order *order, uint32_t shape)
{
    if (order->variable_input) return shape <= order->input_size + 1;
    return shape == 0 || shape == order->input_size + 1;
}

/* Moves past one seat's runs. Returns false if they are malformed. */
static bool measure_runs(const struct order *order, struct cursor *runs, uint32_t ticks,
                         struct extent *extent)
{
    memset(extent, 0, sizeof *extent);
    while (ticks > 0) {
        struct run run = take_run(runs);
        if (runs->overrun || run.ticks == 0 || run.ticks > ticks ||
            !shape_is_valid(order, run.shape))
            return false;
        uint32_t size = shape_size(run.shape);
        if (size > extent->widest) extent->widest = size;
        if (size > 0) extent->rows += run.ticks;
        extent->bytes += (size_t)size * run.ticks;
        ticks -= run.ticks;
    }
    return true;
}

/* Column n has byte n of each input that is long enough. `starts` has room for widest + 1. */
static void find_column_starts(struct cursor runs, uint32_t ticks, uint32_t widest,
                               uint32_t *starts)
{
    memset(starts, 0, (widest + 1) * sizeof *starts);
    for (uint32_t tick = 0; tick < ticks;) {
        struct run run = take_run(&runs);
        starts[shape_size(run.shape)] += run.ticks;
        tick += run.ticks;
    }
    uint32_t height = ticks;
    uint32_t start = 0;
    for (uint32_t column = 0; column < widest; column++) {
        height -= starts[column];
        starts[column] = start;
        start += height;
    }
}

static void put_runs(const uint32_t *shapes, uint32_t stride, uint32_t ticks, struct buffer *out)
{
    for (uint32_t tick = 0; tick < ticks;) {
        uint32_t first = tick;
        uint32_t shape = shapes[tick * stride];
        while (tick < ticks && shapes[tick * stride] == shape) tick++;
        put_varint(out, tick - first);
        put_varint(out, shape);
    }
}

/* Deflate alone would do for the size, but is several times slower over all those zeros. */
static bool put_series(const uint8_t *series, size_t size, struct buffer *out)
{
    if (!buffer_reserve(out, size + size / 2 + 2)) return false;
    uint8_t *code = out->data + out->size;
    uint8_t value = 0;
    for (size_t at = 0; at < size;) {
        size_t repeats = 0;
        while (at + repeats < size && repeats < LONGEST_REPEAT && series[at + repeats] == value)
            repeats++;
        *code++ = (uint8_t)(series[at] - value);
        if (repeats > 0) *code++ = (uint8_t)(repeats - 1);
        value = series[at];
        at += repeats > 0 ? repeats : 1;
    }
    out->size = (size_t)(code - out->data);
    return true;
}

/* `series` has LONGEST_REPEAT bytes to spare, so that it can be filled in wide stores. */
static bool take_series(struct cursor *cursor, uint8_t *series, size_t size)
{
    enum { WIDE_STORE = 32 };
    struct cursor code = *cursor;
    uint8_t value = 0;
    size_t at = 0;
    while (at < size && !code.overrun) {
        uint8_t difference = cursor_u8(&code);
        size_t repeats = difference == 0 ? cursor_u8(&code) + 1u : 1;
        value = (uint8_t)(value + difference);
        for (size_t done = 0; done < repeats; done += WIDE_STORE)
            memset(series + at + done, value, WIDE_STORE);
        at += repeats;
    }
    *cursor = code;
    return at == size && !code.overrun;
}

/* unread[tick] is where that tick's next seat begins among the rows' bytes. */
static bool encode_seat(const struct order *order, struct rows rows, uint32_t seat,
                        uint32_t *unread, uint32_t *starts, uint8_t *columns, struct buffer *out)
{
    size_t runs_at = out->size;
    put_runs(rows.shapes + seat, order->players, rows.ticks, out);
    if (out->failed) return false;
    struct cursor runs = {out->data + runs_at, out->size - runs_at, false};
    struct cursor measured = runs;
    struct extent extent;
    if (!measure_runs(order, &measured, rows.ticks, &extent)) return false;
    if (extent.bytes == 0) return true;
    find_column_starts(runs, rows.ticks, extent.widest, starts);

    for (uint32_t tick = 0; tick < rows.ticks; tick++) {
        uint32_t size = shape_size(rows.shapes[tick * order->players + seat]);
        const uint8_t *input = rows.bytes + unread[tick];
        for (uint32_t column = 0; column < size; column++)
            columns[starts[column]++] = input[column];
        unread[tick] += size;
    }
    return put_series(columns, extent.bytes, out);
}

static size_t offsets_size(const struct order *order, uint32_t ticks)
{
    return (ticks + order->input_size + 1) * sizeof(uint32_t);
}

bool columns_reserve(const struct order *order, uint32_t ticks, struct buffer *scratch,
                     struct buffer *out)
{
    enum { LONGEST_RUN_SIZE = 2 * VARINT_BITS / 7 };
    size_t row = (size_t)order->players * order->input_size;
    size_t bytes = row > 0 && ticks > BLOCK_BYTES / row ? BLOCK_BYTES + row : ticks * row;
    size_t runs = (size_t)order->players * ticks * LONGEST_RUN_SIZE;
    scratch->size = out->size = 0;
    return buffer_reserve(scratch, offsets_size(order, ticks) + bytes) &&
           buffer_reserve(out,
                          sizeof ticks + runs + bytes + bytes / 2 + 2 * (size_t)order->players);
}

bool columns_encode(const struct order *order, struct rows rows, struct buffer *scratch,
                    struct buffer *out)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < rows.ticks * order->players; i++) bytes += shape_size(rows.shapes[i]);
    scratch->size = 0;
    uint32_t *unread = buffer_extend(scratch, offsets_size(order, rows.ticks) + bytes);
    if (!unread) return false;
    uint32_t offset = 0;
    for (uint32_t tick = 0; tick < rows.ticks; tick++) {
        unread[tick] = offset;
        for (uint32_t seat = 0; seat < order->players; seat++)
            offset += shape_size(rows.shapes[tick * order->players + seat]);
    }
    buffer_put_u32(out, rows.ticks);
    uint8_t *columns = scratch->data + offsets_size(order, rows.ticks);
    bool encoded = true;
    for (uint32_t seat = 0; encoded && seat < order->players; seat++)
        encoded = encode_seat(order, rows, seat, unread, unread + rows.ticks, columns, out);
    return encoded;
}

bool column_reader_init(struct column_reader *reader, const struct header *header)
{
    memset(reader, 0, sizeof *reader);
    reader->players = header->players;
    reader->cursors = calloc(header->players, sizeof *reader->cursors);
    reader->column_starts = calloc(header->input_size + 1, sizeof *reader->column_starts);
    return reader->cursors && reader->column_starts && seats_init(&reader->seats, header);
}

void column_reader_free(struct column_reader *reader)
{
    seats_free(&reader->seats);
    free(reader->cursors);
    free(reader->column_starts);
    buffer_free(&reader->payload);
    buffer_free(&reader->series);
    buffer_free(&reader->rows);
}

/* The usual case: every input that has bytes has as many. */
static void decode_even(const uint8_t *columns, struct extent extent, uint8_t *rows)
{
    for (size_t column = 0; column < extent.widest; column++)
        for (size_t at = column; at < extent.bytes; at += extent.widest) rows[at] = *columns++;
}

static void decode_ragged(const uint8_t *columns, struct extent extent, struct cursor runs,
                          uint32_t ticks, uint32_t *starts, uint8_t *rows)
{
    find_column_starts(runs, ticks, extent.widest, starts);
    for (const uint8_t *end = rows + extent.bytes; rows < end;) {
        struct run run = take_run(&runs);
        uint32_t size = shape_size(run.shape);
        for (uint32_t tick = 0; size > 0 && tick < run.ticks; tick++)
            for (uint32_t column = 0; column < size; column++) *rows++ = columns[starts[column]++];
    }
}

static bool malformed_inputs(struct problem *problem)
{
    return FAIL(problem, VERDICT_TRUNCATED, "a block's inputs are malformed");
}

static bool load_seat(struct column_reader *reader, const struct order *order, uint32_t seat,
                      uint32_t ticks, struct cursor *cursor, struct problem *problem)
{
    struct cursor runs = *cursor;
    struct extent extent;
    if (!measure_runs(order, cursor, ticks, &extent) ||
        extent.bytes / LONGEST_REPEAT > cursor->left / 2)
        return malformed_inputs(problem);
    if (extent.bytes > MAX_BLOCK_BYTES - reader->rows.size)
        return FAIL(problem, VERDICT_UNUSABLE, "a block's inputs are past the limit of %u bytes",
                    MAX_BLOCK_BYTES);
    reader->cursors[seat] = (struct seat_cursor){.runs = runs, .row = reader->rows.size};
    uint8_t *rows = buffer_extend(&reader->rows, extent.bytes);
    if (!rows || !buffer_reserve(&reader->series, extent.bytes + LONGEST_REPEAT))
        return FAIL_MEMORY(problem);
    if (!take_series(cursor, reader->series.data, extent.bytes)) return malformed_inputs(problem);
    if (extent.bytes == (size_t)extent.widest * extent.rows)
        decode_even(reader->series.data, extent, rows);
    else
        decode_ragged(reader->series.data, extent, runs, ticks, reader->column_starts, rows);
    return true;
}

bool column_reader_load(struct column_reader *reader, const struct order *order, uint32_t *ticks,
                        struct problem *problem)
{
    struct cursor cursor = {reader->payload.data, reader->payload.size, false};
    *ticks = cursor_u32(&cursor);
    if (*ticks == 0) return malformed_inputs(problem);
    if (*ticks > BLOCK_TICKS)
        return FAIL(problem, VERDICT_UNUSABLE, "a block is past the limit of %d ticks",
                    BLOCK_TICKS);
    reader->rows.size = 0;
    for (uint32_t seat = 0; seat < reader->players; seat++)
        if (!load_seat(reader, order, seat, *ticks, &cursor, problem)) return false;
    return cursor.left == 0 || malformed_inputs(problem);
}

static void begin_run(struct column_reader *reader, uint32_t seat)
{
    struct seat_cursor *cursor = &reader->cursors[seat];
    struct run run = take_run(&cursor->runs);
    cursor->ticks_left = run.ticks;
    cursor->size = shape_size(run.shape);
    if (run.shape == 0)
        seats_vacate(&reader->seats, seat);
    else
        seats_resize(&reader->seats, seat, cursor->size);
}

/* For a pad's few bytes, two copies of a fixed size that may overlap cost far less than a call. */
static void copy_input(uint8_t *to, const uint8_t *from, size_t size)
{
    enum { WORD = 4 };
    if (size < WORD || size > (size_t)2 * WORD) {
        memcpy(to, from, size);
        return;
    }
    memcpy(to, from, WORD);
    memcpy(to + size - WORD, from + size - WORD, WORD);
}

const simctl_input *column_reader_next(struct column_reader *reader)
{
    for (uint32_t seat = 0; seat < reader->players; seat++) {
        struct seat_cursor *cursor = &reader->cursors[seat];
        if (cursor->ticks_left == 0) begin_run(reader, seat);
        cursor->ticks_left--;
        if (cursor->size == 0) continue;
        copy_input(seats_slot(&reader->seats, seat), reader->rows.data + cursor->row, cursor->size);
        cursor->row += cursor->size;
    }
    return reader->seats.inputs;
}
