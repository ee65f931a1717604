/* A match's inputs in memory, in a form that is cheap to edit. */
#ifndef HUNT_SHRINK_TAPE_H
#define HUNT_SHRINK_TAPE_H

#include "format/seats.h"
#include "hunt/shrink.h"

enum { MOST_CELLS = 1 << 27, MOST_PALETTE_SIZE = 1 << 30 };

/* A cell is one seat's input for one tick: the offset in a palette of one of these. Equal inputs
 * have equal cells. */
struct swatch {
    uint32_t size;
    uint16_t asked_players; /* the size of match for which `accepts` was asked; 0 if it was not */
    bool accepted;
    uint8_t bytes[];
};

enum { CELL_ABSENT = 0, CELL_REST = 8 /* zeros, or no command */ };

/* All that the tapes of one match have in common. Zeroed is empty. */
struct palette {
    struct header header; /* its `players` is the original's */
    uint64_t start_tick;
    struct buffer keyframe; /* of a start past tick 0 */
    struct buffer swatches;
    uint32_t *slots; /* a hash table of cells */
    size_t slot_count, count;
};

/* Zeroed is empty. */
struct tape {
    uint32_t players;
    size_t ticks;
    struct buffer cells; /* of uint32_t, tick by tick */
};

static inline uint32_t *tape_row(const struct tape *tape, size_t row)
{
    return BUFFER_ITEMS(tape->cells, uint32_t) + row * tape->players;
}

/* Valid until the palette next grows. */
static inline struct swatch *palette_swatch(const struct palette *palette, uint32_t cell)
{
    return (struct swatch *)(void *)(palette->swatches.data + cell);
}

/* Is it all printable ASCII? */
bool swatch_is_text(const struct swatch *swatch);

/* `bytes` must not lie in the palette. Returns CELL_ABSENT if there is no room. */
uint32_t palette_cell(struct palette *palette, const void *bytes, uint32_t size);
void palette_free(struct palette *palette);

/* Reads as far as the file is whole. Both need freeing on failure too. */
bool tape_read(struct tape *tape, struct palette *palette, const struct kept_recording *file,
               struct problem *problem);

/* As a recording whose hashes mean nothing, with `content` embedded unless it is empty. */
bool tape_write(const struct tape *tape, const struct palette *palette,
                const struct buffer *content, struct sink sink, struct problem *problem);

/* Gives the seats a row of cells, whose swatches start at `swatches`. */
void seats_fill(struct seats *seats, const uint32_t *row, uint32_t players,
                const uint8_t *swatches);

bool tape_copy(struct tape *copy, const struct tape *tape);
void tape_cut(struct tape *tape, size_t ticks);

/* For how many rows the seat holds an input that starts at this row; 0 if none does, or at rest. */
size_t tape_press_length(const struct tape *tape, size_t row, uint32_t seat);

/* The changes in the rows from `from` up to `end`. */
uint64_t tape_changes(const struct tape *tape, const struct palette *palette, size_t from,
                      size_t end);
struct shrink_size tape_size(const struct tape *tape, const struct palette *palette);

#endif
