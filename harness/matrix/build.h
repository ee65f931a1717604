/* Builds the game and the runner into one program for a target. */
#ifndef MATRIX_BUILD_H
#define MATRIX_BUILD_H

#include "matrix/objects.h"

struct build_def {
    const struct workshop *shop;
    const struct target *target;
    unsigned changes;       /* a set of enum change */
    const char *folder;     /* an empty one, for this build alone */
    const char *libm_table; /* the C file that CHANGE_ONE_LIBM needs */
    bool as_module;         /* for simctl to load or start on this machine, with no runner */
    /* If the game's code comes out with this hash, and no shim is linked, the program would be the
     * one that had it, and is not made. */
    uint64_t known_hash;
    bool has_own_loop; /* build_program finds that out */
};

struct build {
    struct file_path program;
    uint64_t code_hash; /* 0 if it is not known */
    bool is_known, is_cached, has_own_loop;
};

bool build_program(const struct build_def *def, struct build *build, struct problem *problem);

#endif
