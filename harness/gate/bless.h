/* Replaces a golden recording with one of the same inputs, hashed by this build. */
#ifndef GATE_BLESS_H
#define GATE_BLESS_H

#include "os/output.h"
#include "run/child.h"

struct bless_def {
    const char *path;
    const char *sim, *content; /* as the flags give them, or NULL */
    double timeout_s;
};

/* Is it a bare file, with no file named FROZEN in any folder above it? The problem says why not. */
bool bless_is_allowed(const char *path, struct problem *problem);

/* Hashes its inputs anew, as lean as it was, into a scratch file. The content must be the same. */
bool bless_record(const struct bless_def *def, struct output *scratch, struct run *run);

/* Puts that in its place, atomically, and in its own form. */
bool bless_install(const char *path, const struct output *scratch, struct problem *problem);

#endif
