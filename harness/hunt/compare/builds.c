/* Builds against each other, each replaying one recording's inputs in a session. */
#include <stdlib.h>
#include <string.h>

#include "hunt/compare/race.h"
#include "run/session.h"

struct build {
    const struct compare_builds_def *def;
    struct stage stage;
    struct sender sender;
    struct recording recording;
    struct session session;
    struct child child;
};

static bool start(void *context, struct problem *problem)
{
    struct build *build = context;
    const struct compare_builds_def *def = build->def;
    struct session_def session = {.stage = &build->stage,
                                  .timeout_s = def->timeout_s,
                                  .quiet = def->quiet,
                                  .in = &build->recording,
                                  .has_last_tick = def->last_tick > 0,
                                  .last_tick = def->last_tick,
                                  .observe = sender_send,
                                  .observer = &build->sender};
    return recording_reopen(&build->recording, def->file, problem) &&
           session_start(&build->session, &build->child, &session, problem);
}

static bool has_ended(void *context, bool patient)
{
    struct build *build = context;
    return children_wait(&build->child, 1, patient ? 0.001 : 0) != NULL;
}

static void finish(void *context, struct run *run)
{
    struct build *build = context;
    session_finish(&build->session, &build->child, run);
    recording_close(&build->recording);
}

static bool prepare(struct build *build, const char *sim, struct problem *problem)
{
    const struct compare_builds_def *def = build->def;
    return stage_for_kept(&build->stage, def->file, sim, def->content, true, problem) &&
           ((build->sender.channel = channel_new()) != NULL || FAIL_MEMORY(problem));
}

void compare_builds(const struct compare_builds_def *def, struct comparison *comparison)
{
    struct problem *problem = &comparison->run.result.problem;
    struct racer racers[MOST_SIDES];
    struct build *builds = calloc(def->count, sizeof *builds);
    memset(comparison, 0, sizeof *comparison);
    comparison->odd_one = NO_SIDE;
    bool ok = builds || FAIL_MEMORY(problem);
    for (size_t i = 0; ok && i < def->count; i++) {
        builds[i].def = def;
        ok = prepare(&builds[i], def->sims[i], problem);
        racers[i] = (struct racer){(def->names ? def->names : def->sims)[i], &builds[i].stage.sim,
                                   builds[i].sender.channel, &builds[i]};
    }
    struct race_def race = {racers, def->count, def->keep_going, def->progress,
                            start,  has_ended,  finish};
    if (ok) race_run(&race, comparison);
    for (size_t i = 0; builds && i < def->count; i++) {
        recording_close(&builds[i].recording);
        channel_free(builds[i].sender.channel);
        stage_free(&builds[i].stage);
    }
    free(builds);
}
