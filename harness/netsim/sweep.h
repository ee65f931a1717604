/* Where each protocol stays playable, and where simulating again stops fitting in a frame. */
#ifndef NETSIM_SWEEP_H
#define NETSIM_SWEEP_H

#include "netsim/batch.h"

enum { SWEEP_LATENCIES = 9, SWEEP_LOSSES = 5, PROTOCOLS = 3, TIPPING_LIMIT_MS = 1000 };

extern const double sweep_latencies_ms[SWEEP_LATENCIES];
extern const double sweep_losses_percent[SWEEP_LOSSES];

enum grade { GRADE_SMOOTH, GRADE_ROUGH, GRADE_UNPLAYABLE, GRADE_FAILED };

struct sweep_cell {
    enum grade grade;
    double lost_percent;  /* of the frames: stalled, or missed for lack of time */
    double correction_ms; /* the 95th percentile of how far back a rollback reached */
    struct digest digest;
};

struct sweep_map {
    uint32_t protocol;
    struct sweep_cell cells[SWEEP_LOSSES][SWEEP_LATENCIES];
    /* With no limit on prediction: the least latency at which peers keep missing frames. */
    bool tips;
    double tipping_ms;
};

struct sweep {
    double tick_cost_ms, frame_ms;
    bool cost_was_measured;
    uint32_t map_count;
    struct sweep_map maps[PROTOCOLS];
    uint64_t matches, ticks, states_checked;
    bool has_failure;
    struct netsim_def failure; /* the first match that did not pass */
    struct problem failure_problem;
};

/* `protocols` has a bit for each. With no tick cost in `base`, that is measured. A match that fails
 * is in the sweep; false is for simctl's own failure. */
bool sweep_run(struct sweep *sweep, const struct netsim_def *base, uint32_t protocols,
               uint32_t jobs, struct progress progress, struct problem *problem);

const char *grade_name(enum grade grade);

#endif
