/* Chooses the cell that the search goes on from: first a group, so that a field with a million
 * values cannot drown out one with eight, and then one of its cells. One worker's. */
#ifndef EXPLORE_CHOICE_H
#define EXPLORE_CHOICE_H

#include "explore/plan.h"

/* Zeroed is empty. */
struct choice {
    uint32_t cells_listed;
    uint32_t group_count; /* that were weighed */
    uint32_t picks_until_weighing;
    struct buffer members[MOST_GROUPS]; /* the numbers of each group's cells, oldest first */
    double weights_up_to[MOST_GROUPS];
};

/* Returns NULL if the plan's groups have no cells. */
struct cell *choice_pick(struct choice *choice, struct archive *archive, const struct plan *plan,
                         uint64_t *random);

/* A landmark under which little has been played, or NULL. */
struct cell *choice_neglected(struct choice *choice, const struct archive *archive,
                              const struct plan *plan, uint64_t *random);

void choice_free(struct choice *choice);

#endif
