/* Starts a target's program: as it is, under an emulator, or on another machine. */
#ifndef MATRIX_LAUNCH_H
#define MATRIX_LAUNCH_H

#include "matrix/workshop.h"

struct launch {
    const struct target *target;
    struct words command, environment;
    struct words flags;             /* for the runner itself */
    struct file_path remote_folder; /* "" unless one was made */
};

/* `folder` is the build's own. The launch needs closing on failure too. */
bool launch_open(struct launch *launch, const struct workshop *shop, const struct target *target,
                 const char *folder, const char *program, struct problem *problem);

/* Ends the processes and removes the files that the runs have left. */
void launch_close(struct launch *launch);

#endif
