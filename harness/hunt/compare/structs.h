/* A pair of flat or raw states, whose layouts may differ. */
#ifndef HUNT_COMPARE_STRUCTS_H
#define HUNT_COMPARE_STRUCTS_H

#include "hunt/compare/pair.h"

bool structs_open(struct pair *pair, struct problem *problem);

/* Both sides have images. */
bool structs_agree(struct pair *pair);
void structs_diff(struct pair *pair, difference_visit *visit, void *context);

/* Names the fields in which two images differ, from their locating sums alone, and so with no
 * values. It names none if over four words differ. The pair's hashes compare. */
void structs_locate(const struct pair *pair, const uint8_t *a, const uint8_t *b,
                    struct result *result);

#endif
