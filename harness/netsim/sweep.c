#include "netsim/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = SWEEP_LATENCIES * SWEEP_LOSSES, TIPPING_STEP_MS = 5 };

/* The most frames lost, and the deepest corrections, of a smooth match and of a rough one. */
static const double lost_limits_percent[] = {1, 5};
static const double correction_limits_ms[] = {200, 400};

#define TIPPED_PERCENT 2.0

const double sweep_latencies_ms[SWEEP_LATENCIES] = {5, 20, 40, 60, 80, 100, 150, 200, 300};
const double sweep_losses_percent[SWEEP_LOSSES] = {0, 2, 5, 10, 20};

struct grid {
    const struct sweep *sweep;
    struct netsim_def base;
};

const char *grade_name(enum grade grade)
{
    static const char *const names[] = {"smooth", "rough", "unplayable", "failed"};
    return names[grade];
}

static void define_cell(const void *context, size_t index, struct netsim_def *def)
{
    const struct grid *grid = context;
    *def = grid->base;
    def->net.protocol = grid->sweep->maps[index / CELLS].protocol;
    def->network.base.values[LINK_LATENCY_MS] = sweep_latencies_ms[index % SWEEP_LATENCIES];
    def->network.base.values[LINK_LOSS_PERCENT] =
        sweep_losses_percent[index % CELLS / SWEEP_LATENCIES];
}

static double percent_of_frames(const struct digest *digest, uint64_t count)
{
    return 100 * (double)count / fmax(1, (double)(digest->frames + digest->missed));
}

static struct sweep_cell grade_cell(const struct sweep *sweep, const struct digest *digest)
{
    struct sweep_cell cell = {GRADE_SMOOTH,
                              percent_of_frames(digest, digest->stalls + digest->missed),
                              digest->depth_95 * sweep->frame_ms, *digest};
    while (cell.grade < GRADE_UNPLAYABLE &&
           (cell.lost_percent > lost_limits_percent[cell.grade] ||
            round(cell.correction_ms) > correction_limits_ms[cell.grade]))
        cell.grade++;
    if (digest->problem.verdict != VERDICT_PASS) cell.grade = GRADE_FAILED;
    return cell;
}

static void count_match(struct sweep *sweep, const struct netsim_def *def,
                        const struct digest *digest)
{
    sweep->matches++;
    sweep->ticks += digest->ticks;
    sweep->states_checked += digest->states_checked;
    if (digest->problem.verdict == VERDICT_PASS || sweep->has_failure) return;
    sweep->has_failure = true;
    sweep->failure = *def;
    sweep->failure_problem = digest->problem;
}

static struct digest play(struct sweep *sweep, const struct netsim_def *def,
                          struct netsim_outcome *outcome)
{
    struct digest digest;
    netsim_run(def, (struct progress){0}, outcome);
    digest_outcome(&digest, def, outcome);
    count_match(sweep, def, &digest);
    return digest;
}

/* Halves the range of latencies, with a match for each step. */
static void find_tipping_point(struct sweep *sweep, struct sweep_map *map, struct netsim_def def,
                               struct netsim_outcome *outcome)
{
    int fits = -1;
    int tips = TIPPING_LIMIT_MS / TIPPING_STEP_MS + 1;
    def.net.protocol = map->protocol;
    def.net.window_ticks = SIMCTL_NET_NONE;
    for (int step = tips - 1; tips - fits > 1 && !sweep->has_failure; step = (fits + tips) / 2) {
        def.network.base.values[LINK_LATENCY_MS] = step * TIPPING_STEP_MS;
        struct digest digest = play(sweep, &def, outcome);
        bool is_over = percent_of_frames(&digest, digest.missed) > TIPPED_PERCENT;
        *(is_over ? &tips : &fits) = step;
        map->tips |= is_over;
    }
    map->tipping_ms = tips * TIPPING_STEP_MS;
}

bool sweep_run(struct sweep *sweep, const struct netsim_def *base, uint32_t protocols,
               uint32_t jobs, struct progress progress, struct problem *problem)
{
    struct netsim_outcome *outcome = malloc(sizeof *outcome);
    struct grid grid = {sweep, *base};
    memset(sweep, 0, sizeof *sweep);
    if (!outcome) return FAIL_MEMORY(problem);
    sweep->frame_ms = 1000 / base->game->header.tick_rate;
    sweep->cost_was_measured = base->tick_cost_ms == 0;
    for (uint32_t protocol = 0; protocol < PROTOCOLS; protocol++)
        if (protocols >> protocol & 1) sweep->maps[sweep->map_count++].protocol = protocol;
    grid.base.quiet = true;
    if (sweep->cost_was_measured) {
        struct netsim_def timed = grid.base;
        timed.net.protocol = sweep->maps[0].protocol;
        timed.measures = true;
        play(sweep, &timed, outcome);
        grid.base.tick_cost_ms = ceil(outcome->measured_tick_ms * 1e4) / 1e4;
    }
    sweep->tick_cost_ms = grid.base.tick_cost_ms;

    struct batch_def batch = {(size_t)sweep->map_count * CELLS, jobs, &grid, define_cell};
    struct digest *digests = batch_run(&batch, progress, problem);
    for (size_t i = 0; digests && i < batch.count; i++) {
        struct netsim_def def;
        define_cell(&grid, i, &def);
        count_match(sweep, &def, &digests[i]);
        sweep->maps[i / CELLS].cells[i % CELLS / SWEEP_LATENCIES][i % SWEEP_LATENCIES] =
            grade_cell(sweep, &digests[i]);
    }
    for (uint32_t i = 0; digests && i < sweep->map_count; i++)
        if (sweep->maps[i].protocol != SIMCTL_NET_LOCKSTEP)
            find_tipping_point(sweep, &sweep->maps[i], grid.base, outcome);
    batch_free(digests, batch.count);
    free(outcome);
    return digests != NULL;
}
