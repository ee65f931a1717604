/* A player that finishes missions. It keeps nothing between calls: all it knows is in the state. */
#ifndef DERELICT_BOT_H
#define DERELICT_BOT_H

#include "derelict.h"

struct derelict_input derelict_bot(const struct derelict *game, const struct world *world,
                                   uint32_t seat, uint64_t random);

#endif
