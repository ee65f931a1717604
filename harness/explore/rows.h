/* Inputs at rest. A row is one tick's: for each seat a 32-bit size, or ROW_ABSENT, then its bytes.
 */
#ifndef EXPLORE_ROWS_H
#define EXPLORE_ROWS_H

#include "base/bytes.h"
#include "format/seats.h"

#define ROW_ABSENT UINT32_MAX

/* The most bytes that a row of this match takes. */
size_t row_capacity(const struct header *match);

/* Returns how many bytes it wrote. */
uint32_t row_write(uint8_t *row, const simctl_input *inputs, uint32_t players);

/* For a row that is known to be sound. Returns where the next one starts. */
const uint8_t *row_read(const uint8_t *row, struct seats *seats, uint32_t players);

/* Moves past a row from outside. Returns false if it is not one of this match. */
bool row_skip(struct cursor *cursor, const struct header *match);

#endif
