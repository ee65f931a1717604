#include "hunt/compare/replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "run/session.h"

struct referee {
    const struct compare_recordings_def *def;
    struct panel *panel;
    struct result *result;
    struct run runs[MOST_SIDES];
};

/* With a `last_tick` of UINT64_MAX it may run on past a divergence, to a keyframe. Returns false if
 * there is no game or no content to run. */
static bool replay(struct referee *referee, uint32_t side, uint64_t last_tick)
{
    const struct compare_recordings_def *def = referee->def;
    struct run *run = &referee->runs[side];
    struct recording recording;
    struct stage stage = {0};
    struct session_def session = {.stage = &stage,
                                  .timeout_s = def->timeout_s,
                                  .quiet = true,
                                  .in = &recording,
                                  .check = true,
                                  .has_last_tick = last_tick != UINT64_MAX,
                                  .last_tick = last_tick};
    bool staged = recording_reopen(&recording, &def->files[side], &run->result.problem) &&
                  stage_for_recording(&stage, &recording, def->sim, def->content, false,
                                      &run->result.problem);
    if (staged) session_run(&session, def->progress, run);
    stage_free(&stage);
    recording_close(&recording);
    return staged;
}

/* Does this build match the recording at every tick up to this one? */
static bool agrees_through(const struct run *run, uint64_t tick)
{
    const struct result *result = &run->result;
    switch (result->problem.verdict) {
    case VERDICT_PASS:
    case VERDICT_TRUNCATED:
    case VERDICT_INVARIANT: return result->ticks > 0 ? run->game.last_tick >= tick : tick == 0;
    case VERDICT_DIVERGED: return result->tick > tick;
    default: return false;
    }
}

static bool has_diverged(const struct run *run)
{
    return run->result.problem.verdict == VERDICT_DIVERGED;
}

/* The replay of one recording has its values first and this build's second. This build's stand for
 * those of the recording that it agrees with. Returns how many fields both recordings have. */
static uint64_t take_fields(const struct referee *referee, uint32_t agreeing, uint32_t differing,
                            struct differences *fields)
{
    const struct differences *found = &referee->runs[differing].result.fields;
    bool swaps = agreeing < differing;
    struct pair *pair =
        panel_pair(referee->panel, swaps ? agreeing : differing, swaps ? differing : agreeing);
    memset(fields, 0, sizeof *fields);
    for (uint32_t i = 0; i < found->count; i++) {
        struct difference difference = found->items[i];
        difference.values[0] = found->items[i].values[swaps];
        difference.values[1] = found->items[i].values[!swaps];
        if (!pair_skips(pair, difference.path)) differences_add(fields, &difference);
    }
    if (fields->total > 0) fields->total += found->total - found->count;
    return fields->total;
}

/* A difference that only a replay can see, since the two files' hashes do not compare there. */
static void find_earlier(struct referee *referee, uint32_t agreeing, uint32_t differing)
{
    struct panel *panel = referee->panel;
    struct comparison *comparison = panel->comparison;
    const struct result *found = &referee->runs[differing].result;
    uint64_t tick = found->tick;
    struct differences fields;
    if (!has_diverged(&referee->runs[differing]) || tick < comparison->first_tick ||
        !agrees_through(&referee->runs[agreeing], tick) ||
        (comparison->kind != DIFFER_NOT && tick >= referee->result->tick))
        return;
    /* With no fields, it counts only if the files themselves are known to differ right after. */
    if (take_fields(referee, agreeing, differing, &fields) == 0 &&
        (found->fields.total > 0 || comparison->kind != DIFFER_STATE ||
         tick <= comparison->agreed_tick))
        return;
    FOR_EACH_PAIR (a, b, panel->count) {
        bool x = agrees_through(&referee->runs[a], tick);
        bool y = agrees_through(&referee->runs[b], tick);
        panel->likeness[a][b] = x != y ? LIKE_DIFFERENT : x ? LIKE_SAME : LIKE_UNKNOWN;
    }
    for (uint32_t i = 0; i < panel->count; i++)
        panel->sides[i].present =
            agrees_through(&referee->runs[i], tick) || has_diverged(&referee->runs[i]);
    uint64_t fields_tick = referee->result->fields_tick;
    panel_diverge(panel, tick);
    referee->result->fields_tick = fields_tick;
    if (!panel->keep_going) referee->result->ticks = tick - comparison->first_tick;
    comparison->agreed_tick = tick - (tick > 0);
}

static void name_fields(struct referee *referee)
{
    struct comparison *comparison = referee->panel->comparison;
    struct result *result = referee->result;
    bool first_agrees = comparison->opinions[comparison->sides[0]] == OPINION_AGREES;
    uint32_t agreeing = comparison->sides[!first_agrees];
    uint32_t differing = comparison->sides[first_agrees];
    const struct result *found = &referee->runs[differing].result;
    struct differences fields;
    if (comparison->opinions[agreeing] != OPINION_AGREES ||
        comparison->opinions[differing] != OPINION_DIFFERS || found->tick != result->tick)
        return;
    if (found->fields.total == 0 && result->fields.total == 0)
        replay(referee, differing, UINT64_MAX);
    if (take_fields(referee, agreeing, differing, &fields) == 0) return;
    if (result->fields.total > 0 && result->fields_tick > found->fields_tick) {
        comparison->later = result->fields;
        comparison->later_tick = result->fields_tick;
    }
    result->fields = fields;
    result->fields_tick = found->fields_tick;
}

static void give_opinions(struct referee *referee, uint64_t tick)
{
    struct comparison *comparison = referee->panel->comparison;
    bool all_agree = true;
    for (uint32_t i = 0; i < referee->panel->count; i++) {
        const struct run *run = &referee->runs[i];
        enum verdict verdict = run->result.problem.verdict;
        bool is_clean = verdict == VERDICT_PASS || verdict == VERDICT_TRUNCATED;
        bool agrees = agrees_through(run, tick) || (is_clean && comparison->kind == DIFFER_NOT);
        comparison->opinions[i] = agrees              ? OPINION_AGREES
                                  : has_diverged(run) ? OPINION_DIFFERS
                                                      : OPINION_NONE;
        if (!agrees && !is_clean && (!has_diverged(run) || run->result.tick < tick))
            result_note(referee->result, "in a replay of %s, %s", referee->panel->sides[i].name,
                        run->result.problem.message);
        if (!agrees) all_agree = false;
    }
    /* States that each match this build's match each other. */
    if (all_agree && comparison->kind == DIFFER_NOT)
        comparison->states = referee->result->ticks + 1;
}

static void consult(struct referee *referee)
{
    struct panel *panel = referee->panel;
    struct comparison *comparison = panel->comparison;
    struct result *result = referee->result;
    uint64_t last_tick = comparison->kind == DIFFER_NOT ? comparison->last_tick : result->tick;
    for (uint32_t i = 0; i < panel->count; i++) {
        if (replay(referee, i, last_tick)) continue;
        if (referee->def->sim || referee->def->content)
            result_note(result, "nothing was replayed: %s",
                        referee->runs[i].result.problem.message);
        return;
    }
    FOR_EACH_PAIR (a, b, panel->count) {
        find_earlier(referee, a, b);
        find_earlier(referee, b, a);
    }
    give_opinions(referee, comparison->kind == DIFFER_NOT ? last_tick : result->tick);
    if (comparison->kind == DIFFER_STATE) name_fields(referee);
}

void compare_by_replay(const struct compare_recordings_def *def, struct panel *panel)
{
    struct result *result = &panel->comparison->run.result;
    enum verdict verdict = result->problem.verdict;
    bool has_gaps = (verdict == VERDICT_PASS || verdict == VERDICT_TRUNCATED) &&
                    panel->comparison->states <= result->ticks;
    if (panel->comparison->kind != DIFFER_STATE && !has_gaps) return;
    struct referee *referee = calloc(1, sizeof *referee);
    if (!referee) return;
    referee->def = def;
    referee->panel = panel;
    referee->result = result;
    consult(referee);
    free(referee);
}
