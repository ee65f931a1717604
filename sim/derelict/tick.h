/* One tick: the order of its steps, and who hears of each hit and contact. */
#ifndef DERELICT_TICK_H
#define DERELICT_TICK_H

#include "derelict.h"

/* An empty seat's input is NULL. */
void derelict_tick(struct derelict *game, const struct world *world,
                   const struct derelict_input *const inputs[MAX_MARINES]);

#endif
