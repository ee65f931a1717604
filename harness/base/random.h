/* The harness's seeded generator (SplitMix64). Its state is any 64-bit number. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t value = *state += 0x9e3779b97f4a7c15u;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9u;
    value = (value ^ value >> 27) * 0x94d049bb133111ebu;
    return value ^ value >> 31;
}

/* From 0 to bound - 1. */
static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return bound ? random_next(state) % bound : 0;
}

/* The state of a stream that is independent of the seed's other streams. */
static inline uint64_t random_stream(uint64_t seed, uint64_t stream)
{
    uint64_t state = random_next(&seed) ^ stream;
    return random_next(&state);
}

#endif
