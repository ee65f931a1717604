/* An experiment that adds to the repertoire: from one state, play each known move and then some
 * made-up inputs, and keep one that does what none of those did. Child only. */
#ifndef EXPLORE_AUDITION_H
#define EXPLORE_AUDITION_H

#include "explore/trip.h"

/* Returns whether the worker can go on. */
bool audition_hold(struct worker *worker, enum mesh mesh, uint32_t start);

/* A button may do nothing anywhere but in one state of thousands. This adds one on trust, which is
 * then tried in each state that is known. */
void audition_guess(struct worker *worker);

#endif
