#include "netsim/batch.h"

#include <stdatomic.h>
#include <stdlib.h>

struct workshop {
    const struct batch_def *def;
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

static void work(void *context, struct watch *watch)
{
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

static bool supervise(struct workshop *workshop, struct child *workers, struct progress progress,
                      struct problem *problem)
{
    const struct batch_def *def = workshop->def;
    uint32_t running = 0;
    while (running < def->jobs && running < def->count &&
           child_start(&workers[running], &(struct child_def){work, workshop, 0, false}, problem))
        running++;
    bool all_started = running == def->jobs || running == def->count;
    while (running > 0) {
        struct child *ended = children_wait(workers, def->jobs, 0.1);
        if (progress.show)
            progress.show(progress.context, "matches", workshop->finished, def->count);
        if (!ended) continue;
        child_finish(ended, NULL);
        running--;
    }
    return all_started && (workshop->finished == def->count ||
                           FAIL(problem, VERDICT_ERROR, "a process that ran matches died"));
}

struct digest *batch_run(const struct batch_def *def, struct progress progress,
                         struct problem *problem)
{
    struct workshop *workshop = shared_memory(sizeof *workshop);
    struct digest *digests = shared_memory(def->count * sizeof *digests);
    struct child *workers = calloc(def->jobs, sizeof *workers);
    bool ok = (workshop && digests && workers) || FAIL_MEMORY(problem);
    if (ok) {
        workshop->def = def;
        workshop->digests = digests;
        ok = supervise(workshop, workers, progress, problem);
    }
    free(workers);
    shared_memory_free(workshop, sizeof *workshop);
    if (!ok) batch_free(digests, def->count);
    return ok ? digests : NULL;
}

void batch_free(struct digest *digests, size_t count)
{
    shared_memory_free(digests, count * sizeof *digests);
}
