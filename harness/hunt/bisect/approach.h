/* Replays up to the tick whose stores are wanted. Child only. */
#ifndef HUNT_BISECT_APPROACH_H
#define HUNT_BISECT_APPROACH_H

#include "run/play.h"

/* Returns that tick's inputs, with the tick not yet run; or NULL. They last until `recorder` is
 * freed, which it needs either way. */
const simctl_input *approach_tick(struct instance *instance, struct recording *recording,
                                  uint64_t tick, struct recorder **recorder);

#endif
