/* What the two ways of building share: by sources, and by someone's own command. */
#ifndef MATRIX_BUILD_FLAGS_H
#define MATRIX_BUILD_FLAGS_H

#include "matrix/build.h"

/* The flags that the game's C or C++ is compiled with. `kit` is the way to the embedded sources. */
void build_compile_flags(const struct build_def *def, const char *kit, bool is_cxx,
                         struct words *flags);

/* What follows the objects. */
void build_link_flags(const struct build_def *def, struct words *flags);

/* The C files that the changes link in. */
void build_shims(const struct build_def *def, const char *kit, struct words *sources);

enum runner_kind build_runner_kind(const struct build_def *def);

/* Compiles those, and adds the runner; a module with no loop of its own gets neither. */
bool build_support(const struct build_def *def, struct objects *objects, struct problem *problem);

bool build_by_command(const struct build_def *def, struct build *build, struct problem *problem);

#endif
