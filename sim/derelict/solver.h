/* Moves the bodies one tick, and pushes apart those that overlap. */
#ifndef DERELICT_SOLVER_H
#define DERELICT_SOLVER_H

#include "contacts.h"

/* The farthest a body goes along an axis in a tick, pushes from other movers included. It is less
 * than it takes to get past the middle of a door, so no crowd can squeeze a body through one. */
enum { MAX_STEP = FIXED_ONE / 4 };

/* What a solve leaves for the rest of its tick. It is not part of the state. */
struct solution {
    struct grid mover_grid;
    struct contacts contacts;
};

/* It runs no game code: contacts are only collected. */
void solver_step(struct bodies *bodies, const struct ship *ship, struct solution *solution);

#endif
