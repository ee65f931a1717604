/* An experiment that tells clocks from progress: play on from one state with hands off, then from
 * the same state with hands on, and see which numbers care. The outcome goes into their traits. */
#ifndef EXPLORE_STUDY_H
#define EXPLORE_STUDY_H

#include "explore/novelty.h"

/* Zeroed is empty. */
struct study {
    struct buffer courses; /* one for each slot */
    bool hands_on;
    uint32_t ticks, idle_ticks;
};

/* A run with hands off comes first, and the others are held against it. */
void study_begin(struct study *study, bool hands_on);

/* After novelty_look at PACE_STUDY. It fails only for lack of memory. */
bool study_tick(struct study *study, struct novelty *novelty, const simctl_input *inputs,
                uint32_t players);

void study_end(struct study *study, struct novelty *novelty);
void study_free(struct study *study);

#endif
