/* Beasts, which come through breaches and hunt the marines, and creeps, which roam. */
#ifndef DERELICT_CREATURES_H
#define DERELICT_CREATURES_H

#include "derelict.h"

/* Gives the null handle if the rules allow no more of that kind. */
struct handle creature_spawn(struct derelict *game, const struct world *world,
                             enum creature_kind kind, struct vec position);

/* Scatters a new round's creeps. */
void creatures_populate(struct derelict *game, const struct world *world);

/* Lets new creatures in, and lets those whose turn it is choose a way. */
void creatures_update(struct derelict *game, const struct world *world);

/* Returns true if it died. */
bool creature_hurt(struct derelict *game, uint32_t slot, int32_t damage);

/* Returns the damage done, which is 0 between bites. */
int32_t creature_bite(struct derelict *game, const struct world *world, uint32_t slot);

/* The nearest creature in range and in sight, or the null handle. */
struct handle creatures_nearest_seen(const struct derelict *game, const struct world *world,
                                     struct vec from, int32_t range);

#endif
