/* Setting up a round, judging it, and going on to the next. */
#ifndef DERELICT_ROUNDS_H
#define DERELICT_ROUNDS_H

#include "derelict.h"

/* How long a decided round runs on, so that players see how it ended. */
enum { INTERMISSION_TICKS = 120 };

/* Sets up the first round in a zeroed state. */
void rounds_begin(struct derelict *game, const struct world *world, uint64_t seed);

/* Counts a tick, and starts the next round if that is due. */
void rounds_advance(struct derelict *game, const struct world *world);

void rounds_judge(struct derelict *game, const struct world *world);

#endif
