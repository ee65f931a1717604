/* Tasks that run side by side, each in a supervised child. */
#ifndef RUN_POOL_H
#define RUN_POOL_H

#include "run/child.h"

enum { POOL_MOST_JOBS = 1024 };

/* A task holds a slot, below the number of jobs, while it runs. */
struct pool_task {
    size_t index, slot;
    const struct watch *watch; /* NULL until it has started */
};

struct pool_def {
    size_t count;  /* tasks start in the order of their indexes */
    uint32_t jobs; /* how many at once; 0 for one a core */
    bool tidies;   /* to be stopped, a child gets a deferred SIGTERM and is waited for */
    void *context;

    /* Runs in the child, as child_def's does. */
    void (*work)(void *context, const struct pool_task *task, struct watch *watch);
    double timeout_s;
    bool quiet;

    /* These run in the caller's process, and may be NULL. Returning false stops the pool. Without
     * `finish`, so does a child that dies or sets a problem. */
    bool (*prepare)(void *context, const struct pool_task *task, struct problem *problem);
    bool (*finish)(void *context, const struct pool_task *task, const struct run *run,
                   struct problem *problem);
    /* Called a few times a second, with the tasks that are running. */
    void (*show)(void *context, size_t done, const struct pool_task *running, size_t count);
};

/* Returns false if it was stopped, or a deferred interruption came. No child outlives it. */
bool pool_run(const struct pool_def *def, struct problem *problem);

/* For a `finish` whose child runs no game code, so that its death is simctl's own error. */
bool pool_worker_ended_well(const struct run *run, struct problem *problem);

#endif
