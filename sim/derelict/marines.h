/* The players' marines: joining, leaving, walking, shooting, falling and getting up. */
#ifndef DERELICT_MARINES_H
#define DERELICT_MARINES_H

#include "derelict.h"

/* `input` is NULL while the seat is empty. */
void marine_update(struct derelict *game, const struct world *world, uint32_t seat,
                   const struct derelict_input *input);

void marine_hurt(struct derelict *game, struct marine *marine, int32_t damage);
void marine_escape(struct derelict *game, struct marine *marine);

/* A fallen marine is touched by another, who may be reviving it. */
void marine_touched(struct derelict *game, const struct world *world, struct marine *marine,
                    const struct body *other);

/* Is this the body of a marine who is standing, and holding the use button? */
bool marine_is_using(const struct derelict *game, const struct body *body);

uint32_t marines_count(const struct derelict *game, enum marine_status status);

/* From one shot of its weapon to the next. */
int32_t marine_reload_ticks(const struct marine *marine);

#endif
