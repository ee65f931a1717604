#include "run/pool.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "os/interruption.h"

struct pool {
    const struct pool_def *def;
    size_t jobs, started, done;
    struct child children[POOL_MOST_JOBS];
    struct pool_task running[POOL_MOST_JOBS]; /* `started - done` of them, then one that starts */
    struct run run;
};

static size_t running_count(const struct pool *pool)
{
    return pool->started - pool->done;
}

static void work(void *context, struct watch *watch)
{
    const struct pool *pool = context;
    if (pool->def->tidies) {
        sigset_t before;
        interruption_on_orphaning();
        interruption_defer(&before);
        /* It must outlive a SIGKILL that is sent to all of simctl's group. */
        setsid();
        /* What its programs leave running becomes its own to wait for. */
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    }
    pool->def->work(pool->def->context, &pool->running[running_count(pool)], watch);
}

static bool start_next(struct pool *pool, struct problem *problem)
{
    const struct pool_def *def = pool->def;
    struct pool_task *task = &pool->running[running_count(pool)];
    *task = (struct pool_task){.index = pool->started};
    while (pool->children[task->slot].pid > 0) task->slot++;
    struct child *child = &pool->children[task->slot];
    if ((def->prepare && !def->prepare(def->context, task, problem)) ||
        !child_start(child, &(struct child_def){work, pool, def->timeout_s, def->quiet}, problem))
        return false;
    task->watch = child->watch;
    pool->started++;
    return true;
}

bool pool_worker_ended_well(const struct run *run, struct problem *problem)
{
    if (run->death.kind == DEATH_SIGNAL) {
        char name[32] = "";
        signal_name(run->death.code, name, sizeof name);
        return FAIL(problem, VERDICT_ERROR, "simctl's worker died of %s%s", name,
                    run->death.code == SIGKILL ? "; the machine may have run out of memory" : "");
    }
    if (run->death.kind != DEATH_NONE)
        return FAIL(problem, VERDICT_ERROR, "simctl's worker ended before its work was done");
    if (run->result.problem.verdict != VERDICT_PASS) *problem = run->result.problem;
    return run->result.problem.verdict == VERDICT_PASS;
}

static bool finish(struct pool *pool, struct child *ended, struct problem *problem)
{
    const struct pool_def *def = pool->def;
    struct pool_task *task = pool->running;
    while (&pool->children[task->slot] != ended) task++;
    child_collect(ended, &pool->run);
    bool goes_on = def->finish ? def->finish(def->context, task, &pool->run, problem)
                               : pool_worker_ended_well(&pool->run, problem);
    child_finish(ended, NULL);
    pool->done++;
    *task = pool->running[running_count(pool)];
    return goes_on;
}

static bool supervise(struct pool *pool, struct problem *problem)
{
    const struct pool_def *def = pool->def;
    while (pool->done < def->count) {
        if (interruption_is_pending()) return FAIL(problem, VERDICT_ERROR, "it was interrupted");
        while (pool->started < def->count && running_count(pool) < pool->jobs)
            if (!start_next(pool, problem)) return false;
        if (def->show) def->show(def->context, pool->done, pool->running, running_count(pool));
        struct child *ended = children_wait(pool->children, pool->jobs, 0.1);
        if (ended && !finish(pool, ended, problem)) return false;
    }
    return true;
}

static void stop(struct pool *pool)
{
    for (struct child *child = pool->children; child < pool->children + pool->jobs; child++)
        if (pool->def->tidies && child->pid > 0 && !child->ended) kill(child->pid, SIGTERM);
    for (struct child *child = pool->children; child < pool->children + pool->jobs; child++) {
        if (pool->def->tidies && child->pid > 0) child_await(child, (struct progress){0}, "", 0);
        child_finish(child, NULL);
    }
}

bool pool_run(const struct pool_def *def, struct problem *problem)
{
    struct pool *pool = calloc(1, sizeof *pool);
    if (!pool) return FAIL_MEMORY(problem);
    pool->def = def;
    pool->jobs = def->jobs ? def->jobs : core_count();
    if (pool->jobs > POOL_MOST_JOBS) pool->jobs = POOL_MOST_JOBS;
    bool done = supervise(pool, problem);
    stop(pool);
    free(pool);
    return done;
}
