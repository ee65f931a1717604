/* Which of a script's writes hold at each tick. A tick's work grows with the fields that it sets,
 * and only logarithmically with how many entries overlap there. */
#ifndef SCENARIO_FEED_SCHEDULE_H
#define SCENARIO_FEED_SCHEDULE_H

#include <stddef.h>

#include "scenario/feed_writes.h"

/* The writes to one field of one seat that have started, as a heap with the winner on top. */
struct lane {
    uint32_t *heap; /* of indexes into the writes */
    uint32_t count;
};

struct start {
    uint32_t tick, write, lane;
};

/* Zeroed, it has no writes. */
struct schedule {
    const struct write *writes;
    size_t count, started;
    struct start *starts; /* by tick */
    struct lane *lanes;
    uint32_t *heaps;
    uint32_t *active; /* the lanes that are not empty, by their winners' order */
    size_t active_count;
};

/* Reorders the writes, which must outlive it. It needs freeing on failure too. */
bool schedule_init(struct schedule *schedule, struct write *writes, size_t count,
                   struct problem *problem);

/* Moves on to a later tick. Then the winners from 0 to active_count - 1 hold, in that order. */
void schedule_advance(struct schedule *schedule, uint64_t tick);
const struct write *schedule_winner(const struct schedule *schedule, size_t index);

void schedule_free(struct schedule *schedule);

#endif
