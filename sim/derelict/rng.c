#include "rng.h"

/* SplitMix64's finaliser, so that neighbouring seeds share nothing. */
static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

struct rng rng_seeded(uint64_t seed, uint32_t stream)
{
    const uint64_t step = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t low = scramble(seed + step * (stream + 1));
    uint64_t high = scramble(low + step);
    /* A generator of all zeros would stay that way. */
    return (struct rng){(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high,
                        (uint32_t)(high >> 32) | 1U};
}

uint32_t rng_next(struct rng *rng)
{
    uint32_t mixed = rng->x ^ rng->x << 11;
    rng->x = rng->y;
    rng->y = rng->z;
    rng->z = rng->w;
    rng->w ^= rng->w >> 19 ^ mixed ^ mixed >> 8;
    return rng->w;
}

uint32_t rng_below(struct rng *rng, uint32_t bound)
{
    return (uint32_t)((uint64_t)rng_next(rng) * bound >> 32);
}

int32_t rng_between(struct rng *rng, int32_t low, int32_t high)
{
    return low + (int32_t)rng_below(rng, (uint32_t)(high - low + 1));
}

struct vec rng_offset(struct rng *rng, int32_t reach)
{
    int32_t x = rng_between(rng, -reach, reach);
    int32_t y = rng_between(rng, -reach, reach);
    return (struct vec){x, y};
}

void rng_permutation(struct rng *rng, uint8_t *order, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = rng_below(rng, i + 1);
        order[i] = other == i ? 0 : order[other];
        order[other] = (uint8_t)i;
    }
}
