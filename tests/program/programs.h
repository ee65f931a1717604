/* What the tests of games with their own loop share. */
#ifndef PROGRAM_PROGRAMS_H
#define PROGRAM_PROGRAMS_H

#include "support/support.h"

/* Builds a module's source of the repository into a program, with tests/games/own_loop.c and the
 * recorder, and returns its path. Builds are cached in the build folder. */
const char *own_loop(const char *source, const char *flags);

/* The same for a game of the zoo, by its name. */
const char *zoo_loop(const char *name, const char *flags);

/* `check` with one pass, and the habits that are switched on by params. */
struct outcome check_only(const char *game, const char *pass, const char *habits);
void expect_quiet(const char *game, const char *pass, const char *habits);

/* `finding` is part of what findings_of gives, and there is no other. */
struct outcome expect_found(const char *game, const char *pass, const char *habits,
                            const char *finding);

/* Each of the passes, which end with NULL, finds it at the marked line; and none does in -DFIXED.
 */
void expect_fault(const char *source, const char *flags, const char *const *passes,
                  const char *finding, const char *marker);

#define FAULT(suite, name, folder, flags, finding, marker, ...)                                  \
    Test(suite, name)                                                                            \
    {                                                                                            \
        expect_fault("tests/" folder "/" #name ".c", flags, (const char *[]){__VA_ARGS__, NULL}, \
                     finding, marker);                                                           \
    }

#endif
