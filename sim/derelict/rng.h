/* Marsaglia's xorshift128 generator. Never draw twice in one expression or initialiser: C does not
 * say which draw comes first. */
#ifndef DERELICT_RNG_H
#define DERELICT_RNG_H

#include "fixed.h"

struct rng {
    uint32_t x, y, z, w;
};

/* One seed gives an unrelated sequence for each stream. */
struct rng rng_seeded(uint64_t seed, uint32_t stream);
uint32_t rng_next(struct rng *rng);

/* From 0 to bound - 1. */
uint32_t rng_below(struct rng *rng, uint32_t bound);

/* From low to high, both included. */
int32_t rng_between(struct rng *rng, int32_t low, int32_t high);

/* An offset of at most `reach` along each axis. */
struct vec rng_offset(struct rng *rng, int32_t reach);

/* Writes 0 to count - 1 in random order. */
void rng_permutation(struct rng *rng, uint8_t *order, uint32_t count);

#endif
