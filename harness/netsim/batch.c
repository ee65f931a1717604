#include "netsim/batch.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "run/pool.h"

struct workshop {
    const struct batch_def *def;
    struct progress progress;
    struct digest *digests;
    atomic_size_t started, finished;
};

void digest_outcome(struct digest *digest, const struct netsim_def *def,
                    const struct netsim_outcome *outcome)
{
    struct felt all = felt_of_all(outcome->felt, PEERS);
    *digest = (struct digest){.problem = outcome->run.result.problem,
                              .protocol = def->net.protocol,
                              .moves = def->move_count,
                              .depth_95 = felt_depth(&all, 95),
                              .ticks = outcome->run.result.ticks,
                              .states_checked = outcome->states_checked,
                              .messages = all.messages,
                              .frames = all.frames,
                              .stalls = all.stalls,
                              .missed = all.missed,
                              .rollbacks = all.rollbacks,
                              .bytes_per_s = felt_bytes_per_s(&all)};
}

/* Each task takes matches until none is left. */
static void work(void *context, const struct pool_task *task, struct watch *watch)
{
    (void)task;
    struct workshop *workshop = context;
    const struct batch_def *batch = workshop->def;
    struct netsim_outcome *outcome = malloc(sizeof *outcome);
    if (!outcome) problem_set(&watch->result.problem, VERDICT_ERROR, "out of memory");
    for (size_t index; outcome && (index = workshop->started++) < batch->count;) {
        struct netsim_def def;
        batch->define(batch->context, index, &def);
        def.quiet = true;
        netsim_run(&def, (struct progress){0}, outcome);
        digest_outcome(&workshop->digests[index], &def, outcome);
        workshop->finished++;
    }
    free(outcome);
}

static void show(void *context, size_t done, const struct pool_task *running, size_t count)
{
    const struct workshop *workshop = context;
    struct progress progress = workshop->progress;
    (void)done;
    (void)running;
    (void)count;
    if (progress.show)
        progress.show(progress.context, "matches", workshop->finished, workshop->def->count);
}

struct digest *batch_run(const struct batch_def *def, struct progress progress,
                         struct problem *problem)
{
    struct workshop *workshop = shared_memory(sizeof *workshop);
    struct digest *digests = shared_memory(def->count * sizeof *digests);
    struct pool_def pool = {.count = def->jobs < def->count ? def->jobs : def->count,
                            .jobs = def->jobs,
                            .context = workshop,
                            .work = work,
                            .show = show};
    bool ok = (workshop && digests) || FAIL_MEMORY(problem);
    if (ok) {
        workshop->def = def;
        workshop->digests = digests;
        workshop->progress = progress;
        ok = pool_run(&pool, problem);
    }
    shared_memory_free(workshop, sizeof *workshop);
    if (!ok) batch_free(digests, def->count);
    return ok ? digests : NULL;
}

void batch_free(struct digest *digests, size_t count)
{
    shared_memory_free(digests, count * sizeof *digests);
}
