/* What the marines came for: data cores, scientists, breaches and the way out. */
#ifndef DERELICT_OBJECTIVES_H
#define DERELICT_OBJECTIVES_H

#include "derelict.h"

void objectives_place(struct derelict *game, const struct world *world);

/* Walks the scientists. */
void objectives_update(struct derelict *game, const struct world *world);

/* Is every core downloaded, and every scientist who still lives rescued? */
bool objectives_complete(const struct derelict *game, const struct world *world);

void core_touched(struct derelict *game, struct task *core, const struct body *other);
void breach_touched(struct derelict *game, struct task *breach, const struct body *other);
void airlock_touched(struct derelict *game, const struct world *world, const struct body *other);
void scientist_touched(struct derelict *game, struct scientist *scientist,
                       const struct marine *marine);
void scientist_hurt(struct derelict *game, struct scientist *scientist, int32_t damage);

#endif
