/* The order of a tick. */
#ifndef BELT_TICK_H
#define BELT_TICK_H

#include "state.h"

void tick_run(struct belt *game, const simctl_input *inputs, uint32_t players);

#endif
