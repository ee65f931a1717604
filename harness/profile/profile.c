/* The order of a profile's runs, and what each one's verdict means. */
#include "profile/profile.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "profile/tally.h"

/* Unless the user says how many, rounds fill this time, within these bounds. */
static const struct {
    double seconds;
    uint32_t least, most;
} default_rounds[PROFILE_BUILDS] = {{1, 3, 10}, {5, ROUNDS_TO_JUDGE, 60}};

struct profiler {
    struct profile *profile;
    struct run *run; /* the first one's, with what the others add; or the one that failed */
    struct run latest;
    uint64_t last_tick;
    struct output times, best[PROFILE_BUILDS];
    struct lap_facts *facts; /* one for each build */
};

static struct problem *problem_of(const struct profiler *profiler)
{
    return &profiler->run->result.problem;
}

/* Leaves the outcome in `latest`. */
static enum verdict run_lap(struct profiler *profiler, enum lap_kind kind, uint32_t build,
                            uint32_t round)
{
    const struct profile *profile = profiler->profile;
    const struct profile_def *def = &profile->def;
    struct problem *problem = &profiler->latest.result.problem;
    const struct build_profile *figures = &profile->builds[build];
    struct child child;
    struct lap lap = {.kind = kind,
                      .round = round,
                      .stage = def->stages[build],
                      .recording = *def->recording,
                      .since = def->since,
                      .last_tick = profiler->last_tick,
                      .times = profiler->times,
                      .facts = &profiler->facts[build],
                      .ticks = profile->ticks};
    if (kind == LAP_ZONES) {
        lap.keep = (struct sieve_def){.log = figures->zones,
                                      .traces = def->traces,
                                      .median_ns = spread_at(&figures->tick, 500),
                                      .slowest_count = figures->slowest_count};
        memcpy(lap.keep.slowest, figures->slowest, sizeof figures->slowest);
    }
    char doing[64] = "";
    text_copy(doing, sizeof doing, kind == LAP_ZONES ? "zones" : "snapshots");
    if (kind == LAP_TICKS) snprintf(doing, sizeof doing, "run %" PRIu32, round + 1);
    if (kind == LAP_TICKS && round > 0)
        text_append(doing, sizeof doing, " of %" PRIu32, profile->rounds);
    /* What the game prints is shown once. */
    struct child_def child_def = {lap.stage.sim.kind == SIM_PROGRAM ? lap_run_abroad : lap_run,
                                  &lap, def->timeout_s, kind != LAP_TICKS || round > 0};
    memset(&profiler->latest, 0, sizeof profiler->latest);
    if (output_rewind(&profiler->times, 0, problem) && child_start(&child, &child_def, problem)) {
        child_await(&child, def->progress, doing, profile->ticks ? profiler->last_tick : 0);
        child_finish(&child, &profiler->latest);
    }
    return problem->verdict;
}

static bool give_up(struct profiler *profiler, uint32_t build, bool after_passing)
{
    *profiler->run = profiler->latest;
    profiler->profile->failed_build = build;
    profiler->profile->failed_after_passing = after_passing;
    if (profiler->profile->def.build_count > 1)
        problem_prefix(problem_of(profiler), "%s: ", profiler->profile->def.stages[build].sim.name);
    return false;
}

/* The very first run settles which ticks all the others measure. */
static bool take_extent(struct profiler *profiler)
{
    struct profile *profile = profiler->profile;
    const struct game_facts *game = &profiler->latest.game;
    *profiler->run = profiler->latest;
    profiler->last_tick = game->last_tick;
    profile->first_tick = profiler->facts[0].first_tick;
    if (profile->first_tick == 0 || profile->first_tick > game->last_tick)
        return FAIL(problem_of(profiler), VERDICT_USAGE,
                    "there is no tick to measure: the replay ends at tick %" PRIu64,
                    game->last_tick);
    profile->ticks = game->last_tick - profile->first_tick + 1;
    double budget_s = profile->def.budget_s > 0 ? profile->def.budget_s : 1 / game->tick_rate;
    profile->budget_ns = (uint64_t)fmax(1, fmin(1e18, round(budget_s * 1e9)));
    return true;
}

static bool time_ticks(struct profiler *profiler, uint32_t build, uint32_t round)
{
    struct profile *profile = profiler->profile;
    enum verdict verdict = run_lap(profiler, LAP_TICKS, build, round);
    bool is_first = profile->ticks == 0;
    bool is_cut = is_first && verdict == VERDICT_TRUNCATED && profiler->facts[0].first_tick > 0;
    if (verdict != VERDICT_PASS && !is_cut) return give_up(profiler, build, round > 0);
    if (is_first && !take_extent(profiler)) return false;
    if (round == 0) {
        profile->builds[build].game = profiler->latest.game;
        result_take_remarks(&profiler->run->result, &profiler->latest.result);
    }
    return tally_run(profile, &profile->builds[build], round, &profiler->times,
                     &profiler->best[build], problem_of(profiler));
}

static uint32_t choose_rounds(uint32_t build_count, double round_s)
{
    double fit = default_rounds[build_count - 1].seconds / round_s;
    uint32_t rounds = (uint32_t)fmax(default_rounds[build_count - 1].least,
                                     fmin(default_rounds[build_count - 1].most, fit));
    return build_count > 1 ? rounds - rounds % 2 : rounds;
}

/* Each build goes first in every other round, so that a drifting machine favours neither. */
static bool time_rounds(struct profiler *profiler)
{
    struct profile *profile = profiler->profile;
    uint32_t count = profile->def.build_count;
    double start_s = clock_seconds();
    profile->rounds = profile->def.rounds;
    for (uint32_t round = 0; round == 0 || round < profile->rounds; round++) {
        for (uint32_t turn = 0; turn < count; turn++)
            if (!time_ticks(profiler, (round + turn) % count, round)) return false;
        if (!profile->rounds) profile->rounds = choose_rounds(count, clock_seconds() - start_s);
    }
    if (count > 1)
        profile->comparison = compare_rounds(profile->builds[0].run_means_ns,
                                             profile->builds[1].run_means_ns, profile->rounds);
    return true;
}

static bool follow_zones(struct profiler *profiler, uint32_t index)
{
    struct build_profile *build = &profiler->profile->builds[index];
    if (!profiler->facts[index].marks_zones && !profiler->profile->def.traces) return true;
    if (!(build->zones = shared_memory(sizeof *build->zones)))
        return FAIL_MEMORY(problem_of(profiler));
    if (run_lap(profiler, LAP_ZONES, index, 0) != VERDICT_PASS)
        return give_up(profiler, index, true);
    /* A program is joined and left in the middle of its own work, where zones may well be open. */
    if (profiler->profile->def.stages[index].sim.kind == SIM_PROGRAM)
        build->zones->unended = build->zones->stray_ends = 0;
    zone_log_settle(build->zones, &profiler->run->result);
    return true;
}

static void skip_for(struct profiler *profiler, uint32_t build, const char *what, const char *why)
{
    const struct profile_def *def = &profiler->profile->def;
    char subject[PATH_SIZE] = "";
    text_append(subject, sizeof subject, "%s", what);
    if (def->build_count > 1)
        text_append(subject, sizeof subject, " in %s", def->stages[build].sim.name);
    result_skip(&profiler->run->result, subject, why);
}

static bool time_snapshots(struct profiler *profiler, uint32_t index)
{
    struct build_profile *build = &profiler->profile->builds[index];
    const struct lap_facts *facts = &profiler->facts[index];
    if (!facts->can_save) {
        skip_for(profiler, index, "snapshots and rollback", "they need `save` and `load` hooks");
        return true;
    }
    enum verdict verdict = run_lap(profiler, LAP_SNAPSHOTS, index, 0);
    if (verdict == VERDICT_DIVERGED) {
        char why[160] = "";
        text_append(why, sizeof why,
                    "with snapshots taken, the match diverges at tick %" PRIu64
                    ", so it cannot roll back",
                    profiler->latest.result.tick);
        skip_for(profiler, index, "snapshots and rollback", why);
        build->snapshots_diverge = true;
        return true;
    }
    if (verdict != VERDICT_PASS) return give_up(profiler, index, true);
    if (!facts->can_load) skip_for(profiler, index, "rollback", "it needs a `load` hook");
    return tally_snapshots(build, facts, &profiler->times, problem_of(profiler));
}

static bool measure(struct profiler *profiler)
{
    struct profile *profile = profiler->profile;
    struct problem *problem = problem_of(profiler);
    bool ok = output_open_scratch(&profiler->times, problem);
    for (uint32_t i = 0; ok && i < profile->def.build_count; i++)
        ok = output_open_scratch(&profiler->best[i], problem);
    ok = ok && time_rounds(profiler);
    for (uint32_t i = 0; ok && i < profile->def.build_count; i++)
        ok = tally_best(profile, &profile->builds[i], &profiler->best[i], problem) &&
             follow_zones(profiler, i) && time_snapshots(profiler, i);
    return ok;
}

bool profile_run(struct profile *profile, const struct profile_def *def, struct run *run)
{
    const size_t facts_size = PROFILE_BUILDS * sizeof(struct lap_facts);
    struct profiler *profiler = calloc(1, sizeof *profiler);
    if (!profiler) return FAIL_MEMORY(&run->result.problem);
    profile->def = *def;
    profiler->profile = profile;
    profiler->run = run;
    profiler->last_tick = def->until ? def->until : UINT64_MAX;
    profiler->facts = shared_memory(facts_size);
    bool ok = profiler->facts ? measure(profiler) : FAIL_MEMORY(&run->result.problem);
    output_close(&profiler->times);
    for (int i = 0; i < PROFILE_BUILDS; i++) output_close(&profiler->best[i]);
    shared_memory_free(profiler->facts, facts_size);
    free(profiler);
    return ok;
}

void profile_free(struct profile *profile)
{
    for (int i = 0; i < PROFILE_BUILDS; i++)
        shared_memory_free(profile->builds[i].zones, sizeof(struct zone_log));
}

uint64_t rollback_depth(const struct profile *profile, const struct build_profile *build,
                        uint32_t permille)
{
    uint64_t load_ns = spread_at(&build->load, permille);
    uint64_t step_ns = spread_at(&build->tick, permille) + spread_at(&build->save, permille) +
                       spread_at(&build->hash, permille);
    if (step_ns == 0) step_ns = 1;
    return load_ns + step_ns < profile->budget_ns ? (profile->budget_ns - load_ns) / step_ns - 1
                                                  : 0;
}
