#include "hunt/bisect.h"

#include <inttypes.h>
#include <string.h>

#include "run/session.h"

static void replay(const struct bisect_def *def, struct run *run)
{
    struct recording recording = {0};
    struct stage stage = {0};
    struct session_def session = {.stage = &stage,
                                  .timeout_s = def->timeout_s,
                                  .quiet = def->quiet,
                                  .in = &recording,
                                  .check = true};
    struct problem *problem = &run->result.problem;
    if (recording_reopen(&recording, def->file, problem) &&
        stage_for_recording(&stage, &recording, def->sims[1], def->content, false, problem))
        session_run(&session, def->progress, run);
    stage_free(&stage);
    recording_close(&recording);
}

void bisect_compare(const struct bisect_def *def, struct comparison *comparison)
{
    if (!def->sims[0]) {
        memset(comparison, 0, sizeof *comparison);
        replay(def, &comparison->run);
        return;
    }
    compare_builds(&(struct compare_builds_def){.file = def->file,
                                                .sims = def->sims,
                                                .names = def->names,
                                                .count = 2,
                                                .content = def->content,
                                                .timeout_s = def->timeout_s,
                                                .quiet = def->quiet,
                                                .progress = def->progress},
                   comparison);
}

static void trace_side(const struct bisect_def *def, struct bisection *bisection, int side)
{
    struct result *result = &bisection->comparison.run.result;
    struct problem problem;
    bool staged = stage_for_kept(&bisection->stages[side], def->file, def->sims[side], def->content,
                                 true, &problem);
    bisection->defs[side] = (struct trace_def){.file = def->file,
                                               .stage = &bisection->stages[side],
                                               .label = def->names[side],
                                               .timeout_s = def->timeout_s,
                                               .tick = result->tick,
                                               .fields = &result->fields,
                                               .progress = def->progress};
    if (staged)
        trace_run(&bisection->defs[side], &bisection->traces[side], result);
    else
        result_skip(result, "the stores", problem.message);
}

/* An instruction has one line, however many assignments the optimiser has made it of. */
static void note_wide_store(struct bisection *bisection)
{
    const struct suspect *suspect = &bisection->suspect;
    if (!suspect->write || !suspect->write->is_wide) return;
    result_note(
        &bisection->comparison.run.result,
        "one instruction stores %s and its neighbours; if the line does not set that field, "
        "look at the lines around it, or build with -O0",
        trace_path(&bisection->traces[suspect->side], suspect->write));
}

void bisect_trace(const struct bisect_def *def, struct bisection *bisection)
{
    struct result *result = &bisection->comparison.run.result;
    const struct differences *fields = &result->fields;
    if (result->problem.verdict != VERDICT_DIVERGED) return;
    if (fields->count == 0) {
        result_skip(result, "the stores", "no field could be named; that takes a second build");
        return;
    }
    for (int side = !def->sims[0]; side < 2; side++) trace_side(def, bisection, side);
    if (fields->total > fields->count)
        result_note(result, "of %" PRIu64 " fields that differ, the first %" PRIu32 " were watched",
                    fields->total, fields->count);
    if (result->fields_tick != result->tick)
        result_note(
            result,
            "these fields differ at a later keyframe, and may still be right at tick %" PRIu64
            "; a second build would tell",
            result->tick);
    else if (def->sims[0])
        bisection->suspect = blame_builds(bisection->traces);
    else if (result->changed_outside_tick)
        result_note(
            result,
            "no store is blamed, since the state was wrong before this tick began; if a "
            "`draw` hook calls the game's drawing and UI code, `check` names a store there");
    else
        bisection->suspect = blame_build(&bisection->traces[1], fields);
    note_wide_store(bisection);
}

void bisection_free(struct bisection *bisection)
{
    for (int side = 0; side < 2; side++) {
        trace_free(&bisection->traces[side]);
        stage_free(&bisection->stages[side]);
    }
}
