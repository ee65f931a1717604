/* Seeded values for an input's fields, such as a player's hands would give them. */
#ifndef SCENARIO_INPUT_ROLL_H
#define SCENARIO_INPUT_ROLL_H

#include "state/layout.h"

/* Both leave padding and pointers alone. With an empty layout, each byte is a field. */

/* Turns a zeroed input into one at rest, which differs only where an enum has no 0. */
void input_rest(const struct layout *layout, uint8_t *input);

/* Gives each field a new value, with a chance of one in `one_in`. `size` is the input's. */
void input_roll(const struct layout *layout, uint32_t size, uint32_t one_in, uint64_t *random,
                uint8_t *input);

#endif
