/* What must hold after every tick. */
#ifndef DERELICT_INVARIANT_H
#define DERELICT_INVARIANT_H

#include "derelict.h"

/* Rules about things that seldom change take turns: a lasting fault shows within this many ticks.
 */
enum { INVARIANT_PERIOD = 16 };

/* Returns NULL, or the rule that the state breaks. */
const char *derelict_invariant(const struct derelict *game, const struct world *world);

#endif
