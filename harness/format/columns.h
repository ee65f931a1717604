/* A block's inputs, as its inputs chunk holds them: seat by seat, and in each seat byte by byte,
 * so that what a player holds down takes two bytes. */
#ifndef FORMAT_COLUMNS_H
#define FORMAT_COLUMNS_H

#include "base/bytes.h"
#include "format/order.h"
#include "format/seats.h"

/* An input's *shape* is 0 for an empty seat, and otherwise its size plus one. */
static inline uint32_t shape_size(uint32_t shape)
{
    return shape > 0 ? shape - 1 : 0;
}

bool shape_is_valid(const struct order *order, uint32_t shape);

/* Inputs as they came: tick by tick, and in each tick seat by seat. */
struct rows {
    uint32_t ticks;
    const uint32_t *shapes;
    const uint8_t *bytes;
};

/* Appends an inputs chunk's payload to `out`. It fails only for lack of memory. */
bool columns_encode(const struct order *order, struct rows rows, struct buffer *scratch,
                    struct buffer *out);

/* Empties both buffers, and makes them large enough for any block of this many ticks. */
bool columns_reserve(const struct order *order, uint32_t ticks, struct buffer *scratch,
                     struct buffer *out);

struct column_reader {
    struct seats seats;
    uint32_t players;
    struct seat_cursor *cursors;
    uint32_t *column_starts;
    struct buffer payload; /* the caller fills this */
    struct buffer series, rows;
};

/* It needs freeing on failure too. */
bool column_reader_init(struct column_reader *reader, const struct header *header);
void column_reader_free(struct column_reader *reader);

/* Decodes the payload, and counts its ticks. A malformed one is VERDICT_TRUNCATED. */
bool column_reader_load(struct column_reader *reader, const struct order *order, uint32_t *ticks,
                        struct problem *problem);

/* Call it once for each of those ticks. */
const simctl_input *column_reader_next(struct column_reader *reader);

#endif
