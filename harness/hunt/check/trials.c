/* The supervisor's side of trials. */
#include <string.h>

#include "base/text.h"
#include "hunt/check/audit.h"
#include "run/pool.h"

enum { MOST_JOBS = 256 };

struct batch {
    struct audit *audit;
    struct trial *trials;
    size_t count;
    bool is_baseline;
    struct outcome *outcomes; /* shared; one for each job */
};

static void fail_audit(struct audit *audit, const struct problem *problem)
{
    if (!audit->has_failed) audit->result->run.result.problem = *problem;
    audit->has_failed = true;
}

static void play_trial(void *context, const struct pool_task *task, struct watch *watch)
{
    const struct batch *batch = context;
    const struct audit *audit = batch->audit;
    const struct trial *trial = &batch->trials[task->index];
    struct trial_def def = {&audit->plan, batch->is_baseline, trial->conditions, trial->questions,
                            &batch->outcomes[task->slot]};
    for (size_t i = 0; i < IMPURE_COUNT; i++)
        if (def.conditions.answers[i] == ANSWER_FIXED)
            def.conditions.answers[i] = audit->usual_answers[i];
    bool is_fork =
        def.conditions.program == PROGRAM_SAME && audit->plan.stage->sim.kind != SIM_PROGRAM;
    (is_fork ? trial_play : trial_play_anew)(&def, watch);
}

static void mend_frame(struct frame *frame)
{
    frame->function[sizeof frame->function - 1] = '\0';
    frame->file[sizeof frame->file - 1] = '\0';
    frame->module[sizeof frame->module - 1] = '\0';
}

/* The game had the chance to write over it. */
static void mend_outcome(struct outcome *outcome)
{
    if (outcome->site_count > SITES_KEPT) outcome->site_count = 0;
    if (outcome->leak_count > LEAKS_KEPT) outcome->leak_count = 0;
    if (outcome->fp_change.hook >= HOOK_COUNT) outcome->fp_change.hook = HOOK_NONE;
    for (size_t i = 0; i < outcome->site_count; i++)
        if (outcome->sites[i].function >= IMPURE_COUNT) outcome->site_count = 0;
    for (size_t i = 0; i < outcome->leak_count; i++) mend_frame(&outcome->leaks[i].place);
    mend_frame(&outcome->place);
    mend_frame(&outcome->callee);
}

static bool finish_trial(void *context, const struct pool_task *task, const struct run *run,
                         struct problem *failure)
{
    const struct batch *batch = context;
    const struct audit *audit = batch->audit;
    struct trial *trial = &batch->trials[task->index];
    const struct outcome *outcome = &trial->outcome;
    const struct problem *problem = &run->result.problem;
    trial->outcome = batch->outcomes[task->slot];
    memset(&batch->outcomes[task->slot], 0, sizeof *outcome);
    mend_outcome(&trial->outcome);

    bool got_there = outcome->steps > 0 && outcome->steps == trial->questions.last_step;
    trial->died = problem->verdict != VERDICT_PASS && !outcome->differs && !got_there;
    trial->hung = trial->died && problem->verdict == VERDICT_HUNG;
    trial->tick = trial->died ? task->watch->tick : outcome->tick;
    bool dies_as_usual = trial->died && audit->baseline.died && trial->tick == audit->baseline.tick;
    trial->differs =
        (trial->died || outcome->differs) && !dies_as_usual && outcome->excuse == EXCUSE_NONE;
    trial->step = trial->differs ? outcome->steps + trial->died : UINT64_MAX;
    trial->death_hook = run->death.hook;
    trial->seconds = run->seconds;
    text_copy(trial->death, sizeof trial->death, trial->died ? problem->message : "");
    trial->death_site = trial->died && run->death.frame_count > 0
                            ? run->death.frames[run->death.site]
                            : (struct frame){0};
    if (problem->verdict == VERDICT_ERROR) *failure = *problem;
    return problem->verdict != VERDICT_ERROR;
}

static void show_progress(void *context, size_t done, const struct pool_task *running, size_t count)
{
    const struct batch *batch = context;
    const struct audit *audit = batch->audit;
    char status[160] = "checking: ";
    if (!audit->def->show) return;
    if (batch->trials == audit->trials) {
        text_append(status, sizeof status, "%zu of %zu passes done", done, batch->count);
        for (const struct pool_task *task = running; task < running + count; task++)
            text_append(status, sizeof status, "; %s at tick %llu", audit->passes[task->index].name,
                        (unsigned long long)task->watch->tick);
    } else {
        text_append(status, sizeof status, "%s%s", batch->is_baseline ? "" : "looking into ",
                    audit->status);
    }
    audit->def->show(audit->def->context, status);
}

static void run_batch(struct batch *batch)
{
    struct audit *audit = batch->audit;
    struct problem problem;
    if (audit->jobs > MOST_JOBS) audit->jobs = MOST_JOBS;
    for (size_t i = 0; i < batch->count; i++) {
        batch->trials[i].differs = false;
        batch->trials[i].step = UINT64_MAX;
    }
    struct pool_def pool = {.count = batch->count,
                            .jobs = audit->jobs,
                            .context = batch,
                            .work = play_trial,
                            .timeout_s = audit->def->timeout_s,
                            .quiet = true,
                            .finish = finish_trial,
                            .show = show_progress};
    batch->outcomes = shared_memory(audit->jobs * sizeof *batch->outcomes);
    if (!audit->has_failed &&
        !(batch->outcomes ? pool_run(&pool, &problem) : FAIL_MEMORY(&problem)))
        fail_audit(audit, &problem);
    shared_memory_free(batch->outcomes, audit->jobs * sizeof *batch->outcomes);
}

void trials_run(struct audit *audit, struct trial *trials, size_t count)
{
    run_batch(&(struct batch){.audit = audit, .trials = trials, .count = count});
    /* A game may count on a home folder. The trial's other answers still have to be tried. */
    for (size_t i = 0; i < count; i++) {
        if (!trials[i].died || !trials[i].outcome.changed_login) continue;
        trials[i].conditions.keeps_login = true;
        run_batch(&(struct batch){.audit = audit, .trials = &trials[i], .count = 1});
    }
}

void trial_run_baseline(struct audit *audit)
{
    audit->status = "the baseline";
    run_batch(&(struct batch){
        .audit = audit, .trials = &audit->baseline, .count = 1, .is_baseline = true});
}

struct trial trial_try(struct audit *audit, const struct conditions *conditions, uint64_t last_step)
{
    struct trial trial = {.conditions = *conditions, .questions.last_step = last_step};
    trials_run(audit, &trial, 1);
    return trial;
}

uint64_t step_of_tick(const struct audit *audit, uint64_t tick)
{
    uint64_t first_tick = audit->plan.reel.facts.first_tick;
    return tick < first_tick ? 1 : tick - first_tick + 1;
}
