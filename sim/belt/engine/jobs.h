/* Workers that help the calling thread through a batch of jobs.
 *
 * The caller takes jobs from the front and the workers from the back, so a job tends to find its
 * data in the same core's cache each tick. The caller waits only for jobs that a worker has begun,
 * so a batch also ends in a fork, which has no workers. With none, a batch is a plain loop. */
#ifndef BELT_ENGINE_JOBS_H
#define BELT_ENGINE_JOBS_H

#include "arena.h"
#include "thread.h"

enum { MAX_THREADS = 16 };

struct worker {
    _Alignas(CACHE_LINE) struct bell bell;
    struct thread thread;
    struct jobs *jobs;
};

struct jobs {
    _Alignas(CACHE_LINE) atomic_uint unclaimed; /* the first job, and above it one past the last */
    atomic_uint unfinished;
    void (*run)(void *context, uint32_t job);
    void *context;
    _Alignas(CACHE_LINE) struct bell finished;
    _Alignas(CACHE_LINE) atomic_bool is_stopping;
    uint32_t worker_count;
    struct worker workers[MAX_THREADS - 1];
};

/* `threads` counts the caller. If fewer can be had, it makes do. `jobs` must be zeroed. */
void jobs_start(struct jobs *jobs, uint32_t threads);
void jobs_stop(struct jobs *jobs);

/* Returns when all have run, in any order and on any thread. */
void jobs_run(struct jobs *jobs, void (*run)(void *context, uint32_t job), void *context,
              uint32_t count);

#endif
