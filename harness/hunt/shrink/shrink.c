#include "hunt/shrink.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "hunt/shrink/scenario.h"
#include "hunt/shrink/search.h"
#include "run/transcribe.h"

/* One build may lack an input field that the other needs, so each gets its turn to record. */
static bool record_best(struct search *search, struct kept_recording *made, uint32_t *side)
{
    struct judge *judge = search->judge;
    for (uint32_t turn = 0; turn < judge->count; turn++) {
        *side = judge->wanted.side ^ turn;
        recording_release(made);
        if (judge_record(judge, *side, &search->best, NULL, made)) return true;
    }
    return false;
}

/* Searches, and records the result. Where that does not fail as it should, it tries again with more
 * care, and at last settles for the smallest that is known to fail. */
static bool find_smallest(struct search *search, struct kept_recording *made, uint32_t *side)
{
    while (search_run(search)) {
        bool was_careful = search->is_careful;
        if (record_best(search, made, side)) return true;
        search_distrust(search);
        if (was_careful) return record_best(search, made, side);
    }
    return false;
}

/* Records the scenario, as its reader will. */
static bool scenario_holds(struct judge *judge, uint32_t side, const struct buffer *text)
{
    struct output file;
    struct scenario scenario;
    struct kept_recording made = {0};
    struct problem refusal;
    struct sink sink = output_sink(&file);
    bool holds = output_open_scratch(&file, &judge->trouble) &&
                 sink.write(sink.context, text->data, text->size, &judge->trouble) &&
                 scenario_read(&scenario, file.path, &refusal);
    if (holds) {
        holds = judge_record(judge, side, NULL, &scenario, &made);
        scenario_free(&scenario);
    }
    recording_release(&made);
    output_close(&file);
    return holds;
}

/* The most readable form that still fails the same way. */
static bool choose_scenario(struct judge *judge, uint32_t side, struct scenario_text_def def,
                            struct buffer *text)
{
    for (;;) {
        text->size = 0;
        if (!scenario_text(&def, text)) return FAIL_MEMORY(&judge->trouble);
        if (scenario_holds(judge, side, text)) return true;
        if (!def.expected && !def.by_name) return false;
        def.by_name = def.expected != NULL;
        def.expected = NULL;
    }
}

/* The recording that was made has its inputs in the build's own layout, as a scenario must. */
static bool write_scenario(struct judge *judge, uint32_t side, const struct kept_recording *made,
                           struct shrinking *shrinking)
{
    const struct result *failure = &shrinking->failure.result;
    struct problem *problem = &shrinking->result.problem;
    struct sink sink = output_sink(judge->def->out);
    struct tape tape = {0};
    struct palette palette = {0};
    struct buffer text = {0};
    char description[MESSAGE_SIZE];
    text_copy(description, sizeof description, failure->problem.message);
    text_repair(description);
    const struct difference *first = failure->fields.items;
    bool expects = failure->fields.count > 0 && side == 0 && first->values[0].kind != VALUE_MISSING;
    struct scenario_text_def def = {.tape = &tape,
                                    .palette = &palette,
                                    .stage = &judge->builds[side].stage,
                                    .path = judge->def->out->path,
                                    .description = description,
                                    .by_name = true,
                                    .expected = expects && failure->tick > 0 ? first : NULL,
                                    .faulty = &judge->builds[1].stage.sim};
    bool ok = tape_read(&tape, &palette, made, problem) &&
              (choose_scenario(judge, side, def, &text) ||
               FAIL(problem, VERDICT_UNUSABLE,
                    "as a scenario, the shrunk match does not fail the same way; write a .simrec "
                    "file")) &&
              sink.write(sink.context, text.data, text.size, problem);
    buffer_free(&text);
    buffer_free(&tape.cells);
    palette_free(&palette);
    return ok;
}

static void write_recording(const struct shrink_def *def, const struct kept_recording *made,
                            struct result *result)
{
    struct recording recording;
    if (!recording_reopen(&recording, made, &result->problem)) return;
    transcribe(&recording, output_sink(def->out),
               def->form == SHRINK_TEXT_FORM ? TRANSCRIPT_TEXT : TRANSCRIPT_DEFLATED,
               (struct progress){0}, result);
    recording_close(&recording);
}

static void shrink_failure(struct search *search)
{
    struct judge *judge = search->judge;
    struct shrinking *shrinking = search->shrinking;
    struct result *result = &shrinking->result;
    struct kept_recording made = {0};
    uint32_t side = 0;
    shrinking->before = tape_size(&search->best, &judge->palette);
    shrinking->failure = judge->latest.run;
    tape_cut(&search->best, judge_rows_used(judge));
    if (find_smallest(search, &made, &side)) {
        shrinking->failure = judge->latest.run;
        if (judge->def->form == SHRINK_SCENARIO)
            write_scenario(judge, side, &made, shrinking);
        else
            write_recording(judge->def, &made, result);
        result->ticks = shrinking->after.ticks;
    } else {
        problem_set(&result->problem, VERDICT_UNUSABLE,
                    "the recording does not fail the same way every time, so it cannot be shrunk; "
                    "`simctl check` finds out why (the first time, %.400s)",
                    shrinking->failure.result.problem.message);
    }
    if (judge->trouble.verdict != VERDICT_PASS) result->problem = judge->trouble;
    recording_release(&made);
}

void shrink_recording(const struct shrink_def *def, struct shrinking *shrinking)
{
    double started_s = clock_seconds();
    struct search search = {.judge = calloc(1, sizeof *search.judge), .shrinking = shrinking};
    memset(shrinking, 0, sizeof *shrinking);
    if (!search.judge) {
        problem_set(&shrinking->result.problem, VERDICT_ERROR, "out of memory");
        return;
    }
    if (judge_open(search.judge, def, &search.best, &shrinking->result.problem))
        shrink_failure(&search);
    search_free(&search);
    judge_free(search.judge);
    free(search.judge);
    shrinking->seconds = clock_seconds() - started_s;
}
