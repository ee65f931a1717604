/* A seeded stand-in for a player, for games that have no bot. It knows only the input's type. */
#ifndef SCENARIO_STAND_IN_H
#define SCENARIO_STAND_IN_H

#include "scenario/feed.h"

struct stand_in {
    const struct feed_def *def;
    uint64_t random;
    uint8_t *held;
    uint32_t wait_ticks; /* until its next move */
    bool was_accepted;   /* `held` has passed `accepts` */
};

/* `held` is def->input_size zeroed bytes. It and `def` must outlive the stand-in. */
struct stand_in stand_in_start(const struct feed_def *def, uint64_t random, uint8_t *held);

/* Writes its next input to `input`, which is zeroed and aligned for any type. Returns the size. */
uint32_t stand_in_next(struct stand_in *stand_in, uint8_t *input);

#endif
