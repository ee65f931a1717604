/* Runs game code in a process of its own, and turns that process's death into a result. */
#ifndef RUN_CHILD_H
#define RUN_CHILD_H

#include <sys/types.h>

#include "os/machine.h"
#include "run/death.h"

#define DEFAULT_TIMEOUT_S 10.0

/* Called a few times a second while waiting. `total` is 0 if it is not known. */
struct progress {
    void *context;
    void (*show)(void *context, const char *doing, uint64_t done, uint64_t total);
};

struct child_def {
    /* Runs in the child, which is a fork: it sees what `context` leads to, and answers through the
     * watch, a file, or memory from shared_memory. Its stdout goes to stderr. */
    void (*work)(void *context, struct watch *watch);
    void *context;
    double timeout_s; /* for one call of a hook; loading, open and init get five times as long */
    bool quiet;       /* what the game prints is dropped */
};

/* All that came of a child. */
struct run {
    struct result result;
    struct death death;
    struct game_facts game;
    double seconds;
};

/* Zeroed, it is not running. */
struct child {
    pid_t pid;
    struct watch *watch;
    double timeout_s, started_s;
    double stuck_s; /* how long the watch has stood at `calls` */
    uint64_t calls;
    bool hung, ended;
    int status;
};

bool child_start(struct child *child, const struct child_def *def, struct problem *problem);

/* Supervises those that are running for up to `wait_s`, and returns one that has ended, or NULL. */
struct child *children_wait(struct child *children, size_t count, double wait_s);

/* What came of one that has ended. Its watch stays, until child_finish. */
void child_collect(const struct child *child, struct run *run);

/* Collects a child, killing it first if it has not ended, and zeroes it. `run` may be NULL. */
void child_finish(struct child *child, struct run *run);

/* Waits for one child to end, and shows its tick as progress. */
void child_await(struct child *child, struct progress progress, const char *doing, uint64_t total);

/* Start, await and finish. */
void child_run(const struct child_def *def, struct run *run);

#endif
