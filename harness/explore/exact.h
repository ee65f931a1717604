/* What the grid leaves out or rounds off is mostly of no account, but a puzzle may turn on it: the
 * last pint in a jug, how long a button was held, the phase of a trap. */
#ifndef EXPLORE_EXACT_H
#define EXPLORE_EXACT_H

#include "explore/plan.h"

/* Lists the plan's `exact` numbers, from its whole core. Returns whether they have few enough
 * combinations to go through, and tell apart states that the grid does not. */
bool exact_choose(struct plan *plan, const struct sight *sight);

#endif
