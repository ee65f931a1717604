/* A player, for matches that have too few. */
#ifndef BELT_BOT_H
#define BELT_BOT_H

#include "state.h"

struct belt_input bot_play(const struct belt *game, uint32_t seat, uint64_t random);

#endif
