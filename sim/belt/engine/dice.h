/* Random numbers: SplitMix64. C leaves the order of a call's arguments open, so a statement draws
 * at most once. */
#ifndef BELT_ENGINE_DICE_H
#define BELT_ENGINE_DICE_H

#include "real.h"

#include <stdint.h>

struct dice {
    uint64_t state;
};

static inline uint32_t dice_roll(struct dice *dice)
{
    uint64_t mixed = dice->state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)(mixed >> 32);
}

/* Jobs share no generator. Each makes its own from what it works on, such as a tick and an id. */
static inline struct dice dice_for(uint32_t first, uint32_t second)
{
    return (struct dice){(uint64_t)first << 32 | second};
}

static inline uint32_t dice_below(struct dice *dice, uint32_t limit)
{
    return (uint32_t)((uint64_t)dice_roll(dice) * limit >> 32);
}

static inline float dice_between(struct dice *dice, float low, float high)
{
    return low + (high - low) * ((float)(int32_t)(dice_roll(dice) >> 8) * 0x1p-24f);
}

static inline struct vec dice_angle(struct dice *dice)
{
    return vec_of_turn(dice_between(dice, 0, 1));
}

#endif
