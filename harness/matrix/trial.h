/* One build of the game for one target, and its run of the recording. */
#ifndef MATRIX_TRIAL_H
#define MATRIX_TRIAL_H

#include "matrix/outcome.h"
#include "matrix/workshop.h"

struct trial_def {
    const struct target *target;
    unsigned changes;   /* a set of enum change */
    uint64_t last_tick; /* NEVER for all; otherwise that state is written in full */

    /* For CHANGE_ONE_LIBM: the run whose libm answers, or NULL to be that run. */
    const struct outcome *libm_source;
    uint64_t libm_tick;

    /* The target's whole run with no changes, or NULL. If they alter no code, it is the outcome. */
    const struct outcome *unchanged;
};

/* A trial is run once, however many workers ask for it. A failure is the outcome's verdict. */
void trial_run(const struct workshop *shop, const struct trial_def *def, struct outcome *outcome);

#endif
