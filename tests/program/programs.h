/* What the tests of games with their own loop share. */
#ifndef PROGRAM_PROGRAMS_H
#define PROGRAM_PROGRAMS_H

#include "support/support.h"

/* Builds a module's source of the repository into a program, with tests/games/own_loop.c and the
 * recorder, and returns its path. Builds are cached in the build folder. */
const char *own_loop(const char *source, const char *flags);

/* The same for a game of the zoo, by its name. */
const char *zoo_loop(const char *name, const char *flags);

#endif
