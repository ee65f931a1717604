/* Work spread over forks, one a core, that can be interrupted without leaving anything behind.
 *
 * Between interrupts_hold and interrupts_release, Ctrl-C and its kin stay pending. Whatever waits
 * asks is_interrupted, and unwinds; the signal then takes its course once all is tidy.
 */
#ifndef MATRIX_WORKERS_H
#define MATRIX_WORKERS_H

#include <signal.h>

#include "run/child.h"

void interrupts_hold(sigset_t *before);
void interrupts_release(const sigset_t *before);
bool is_interrupted(void);

struct workers_def {
    /* Runs in a fork, and answers through files or memory from shared_memory. */
    void (*work)(void *context, size_t index);
    void *context;
    size_t count;
    struct progress progress;
    const char *doing;
};

/* Returns false if a worker could not start or died, or on an interrupt. */
bool workers_run(const struct workers_def *def, struct problem *problem);

#endif
