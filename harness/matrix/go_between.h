/* Gives a game's own build command the cache of objects. A script with the compiler's name comes
 * first on its PATH, and calls simctl, which does from the cache what it can be sure of and leaves
 * the rest to the compiler. So $CC keeps the name by which build tools find its binutils. */
#ifndef MATRIX_GO_BETWEEN_H
#define MATRIX_GO_BETWEEN_H

#include "matrix/build.h"

/* simctl's first argument in that role. The script's path and the compiler's arguments follow. */
#define GO_BETWEEN_FLAG "--as-compiler"

bool go_between_install(const struct build_def *def, struct words *environment,
                        struct problem *problem);

/* Afterwards: did all of the game's objects come from the cache? */
bool go_between_compiled_nothing(const char *folder);

/* Returns an exit status, unless it becomes the compiler. */
int go_between_serve(char **arguments);

#endif
