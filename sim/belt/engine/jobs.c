#include "jobs.h"

#include <simctl/zones.h>
#include <stdio.h>

enum { END_UNIT = 1 << 16 };

static bool claim(struct jobs *jobs, bool from_back, uint32_t *job)
{
    unsigned range = atomic_load(&jobs->unclaimed);
    do {
        if (range % END_UNIT == range / END_UNIT) return false;
        *job = from_back ? range / END_UNIT - 1 : range % END_UNIT;
    } while (!atomic_compare_exchange_weak(&jobs->unclaimed, &range,
                                           from_back ? range - END_UNIT : range + 1));
    return true;
}

/* Returns true if this thread finished the batch. Its function is read only with a job in hand,
 * since until then the batch may end and another begin. */
static bool take_jobs(struct jobs *jobs, bool from_back)
{
    uint32_t done = 0;
    for (uint32_t job = 0; claim(jobs, from_back, &job); done++) jobs->run(jobs->context, job);
    return done > 0 && atomic_fetch_sub(&jobs->unfinished, done) == done;
}

static void work(void *context)
{
    struct worker *worker = context;
    struct jobs *jobs = worker->jobs;
    char name[24];
    snprintf(name, sizeof name, "worker %d", (int)(worker - jobs->workers) + 1);
    simctl_zone_name_thread(name);
    for (;;) {
        bell_wait(&worker->bell);
        if (atomic_load(&jobs->is_stopping)) return;
        if (take_jobs(jobs, true)) bell_ring(&jobs->finished);
    }
}

static bool add_worker(struct jobs *jobs)
{
    struct worker *worker = &jobs->workers[jobs->worker_count];
    worker->jobs = jobs;
    if (!bell_open(&worker->bell, true)) return false;
    if (thread_start(&worker->thread, work, worker)) return true;
    bell_close(&worker->bell);
    return false;
}

void jobs_start(struct jobs *jobs, uint32_t threads)
{
    assert(threads <= MAX_THREADS);
    if (threads < 2 || !bell_open(&jobs->finished, true)) return;
    while (jobs->worker_count + 1 < threads && add_worker(jobs)) jobs->worker_count++;
    if (jobs->worker_count == 0) bell_close(&jobs->finished);
}

void jobs_stop(struct jobs *jobs)
{
    if (jobs->worker_count == 0) return;
    atomic_store(&jobs->is_stopping, true);
    for (uint32_t i = 0; i < jobs->worker_count; i++) bell_ring(&jobs->workers[i].bell);
    for (uint32_t i = 0; i < jobs->worker_count; i++) {
        thread_join(&jobs->workers[i].thread);
        bell_close(&jobs->workers[i].bell);
    }
    bell_close(&jobs->finished);
    jobs->worker_count = 0;
}

void jobs_run(struct jobs *jobs, void (*run)(void *context, uint32_t job), void *context,
              uint32_t count)
{
    assert(count < END_UNIT);
    if (jobs->worker_count == 0 || count < 2) {
        for (uint32_t job = 0; job < count; job++) run(context, job);
        return;
    }
    jobs->run = run;
    jobs->context = context;
    atomic_store(&jobs->unfinished, count);
    atomic_store(&jobs->unclaimed, count * END_UNIT);
    for (uint32_t i = 0; i < jobs->worker_count && i + 1 < count; i++)
        bell_ring(&jobs->workers[i].bell);
    if (!take_jobs(jobs, false)) bell_wait(&jobs->finished);
}
