/* Profiles of tests/games/stopwatch.c, whose clock only the game moves, so figures are exact. */
#ifndef PROFILE_STOPWATCH_H
#define PROFILE_STOPWATCH_H

#include "support/support.h"

/* A build whose work takes this share of the usual time. The one of 99 diverges at tick 40. */
const char *stopwatch(int percent);

/* Records a.simrec with the usual build. */
void record_stopwatch(int ticks);

/* `simctl profile a.simrec --sim USUAL FLAGS`, with that clock and the game's quirk. */
struct outcome profile_stopwatch(const char *quirk, const char *flags);
struct outcome profile_build(const char *game, const char *quirk, const char *flags);

#endif
