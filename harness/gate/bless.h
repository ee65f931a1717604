/* Replaces a golden recording with one of the same inputs, hashed by this build. */
#ifndef GATE_BLESS_H
#define GATE_BLESS_H

#include "run/child.h"

struct bless_def {
    const char *path;
    const char *sim, *content; /* as the flags give them, or NULL */
    double timeout_s;
};

/* Is it a bare file, with no file named FROZEN beside it? The problem says why not. */
bool bless_is_allowed(const char *path, struct problem *problem);

/* The new recording keeps the old one's form, and takes its place only once a fresh process has
 * replayed it. Otherwise the run says what went wrong, and the file is as it was. */
bool bless(const struct bless_def *def, struct run *run);

#endif
