/* A recording as a benchmark: what its ticks, hashes and snapshots cost in one build or two.
 *
 * Every run is a whole replay in a new process, with each hash checked. Ticks are timed over
 * several runs, in which the builds take turns. Zones and snapshots each get a further run, so that
 * they disturb nothing else. Each tick's times wait in a scratch file, so memory does not grow. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "profile/noise.h"
#include "profile/spread.h"
#include "profile/zone_log.h"
#include "run/child.h"
#include "run/stage.h"

enum { PROFILE_BUILDS = 2, SLOWEST_KEPT = 10, COURSE_SLICES = 440 };

/* What it points to must outlive the profile. */
struct profile_def {
    const struct kept_recording *recording;
    const struct stage *stages;
    uint32_t build_count;
    uint32_t rounds;       /* 0 suits them to the time that the first takes */
    uint64_t since, until; /* the first and last tick to measure; 0 for no limit */
    double budget_s;       /* 0 for a tick's length */
    bool traces;
    double timeout_s;
    struct progress progress;
};

struct slow_tick {
    uint64_t tick, ns;
};

/* An equal part of the measured ticks. It has none where there are fewer ticks than slices. */
struct course_slice {
    uint64_t count, total_ns, most_ns;
};

struct build_profile {
    struct game_facts game;

    /* These count each tick once, at its best over the runs. */
    struct spread tick, hash;
    uint64_t over_budget;
    uint32_t slowest_count;
    struct slow_tick slowest[SLOWEST_KEPT];
    struct course_slice course[COURSE_SLICES];

    struct spread as_run; /* every tick of every run */
    uint64_t over_budget_as_run;
    double run_means_ns[MOST_ROUNDS];

    struct spread save, load; /* empty where they could not be measured */
    uint64_t snapshot_bytes;  /* of the largest */
    bool snapshots_diverge;

    struct zone_log *zones; /* NULL if the game marks none and no trace is wanted */
};

struct profile {
    struct profile_def def;
    uint32_t rounds;
    uint64_t first_tick, ticks; /* that were measured */
    uint64_t budget_ns;
    struct build_profile builds[PROFILE_BUILDS];
    struct comparison comparison; /* of two builds */

    /* Where there are no figures: whose run failed, and whether one like it had passed. */
    uint32_t failed_build;
    bool failed_after_passing;
};

/* Takes a zeroed profile, which needs freeing either way. Returns whether there are figures: with
 * VERDICT_PASS, or with VERDICT_TRUNCATED for the ticks that the file has. */
bool profile_run(struct profile *profile, const struct profile_def *def, struct run *run);
void profile_free(struct profile *profile);

/* How many ticks a frame can run again, beside its own, if every step costs what it does at this
 * percentile: one load, then a tick, a save and a hash for each. It needs `load` measured. */
uint64_t rollback_depth(const struct profile *profile, const struct build_profile *build,
                        uint32_t permille);

#endif
