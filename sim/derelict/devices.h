/* The ship's machinery: doors, sentry guns and laser fences. */
#ifndef DERELICT_DEVICES_H
#define DERELICT_DEVICES_H

#include "derelict.h"

/* Gives each corridor a door or a fence, and some rooms a sentry. */
void devices_install(struct derelict *game, const struct world *world);
void devices_update(struct derelict *game, const struct world *world);

/* One of the crew has entered, stayed in or left the door's sensor. */
void door_sensed(struct door *door, enum contact_phase phase);
void door_hurt(struct derelict *game, struct door *door, int32_t damage);

void sentry_touched(struct derelict *game, const struct world *world, struct sentry *sentry,
                    const struct body *other);

/* Burns the creature and throws it back, if the fence is lit. */
void fence_touched(struct derelict *game, const struct world *world, struct fence *fence,
                   struct body *creature);

#endif
