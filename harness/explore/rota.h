/* Decides the style of each trip. Every style has its share of the ticks, which grows with what it
 * has lately found: a puzzle on a grid wants taps, and a platformer wants holds. */
#ifndef EXPLORE_ROTA_H
#define EXPLORE_ROTA_H

#include "explore/post.h"

/* Settles the last trip's account, and sets the desk's style for the next. `shut` says which cannot
 * be played now. */
void rota_next(struct desk *desk, const bool shut[PLAY_COUNT]);

#endif
