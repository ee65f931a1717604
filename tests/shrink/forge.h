/* Matches of tests/games/forge.c, which the tests of compare and shrink share. */
#ifndef SHRINK_FORGE_H
#define SHRINK_FORGE_H

#include "support/support.h"

/* A build, with `fault` as the code that runs when the bug is set off. */
const char *forge(const char *flags, const char *fault);

/* Records 900 ticks of four players with a sound build. Seat 2 lights the torch at tick 300, and
 * seat 3 pulls the lever at tick 700. */
void record_forge(const char *flags, const char *path);

/* Copies a recording from one of its keyframes on, as a late joiner's would be. */
void copy_from_tick(const char *from, int tick, const char *to);

#endif
