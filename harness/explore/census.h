/* Sorts the numbers that have been seen to change, for a plan's revision: which count at all, which
 * are scenery, and which are the core of the game. */
#ifndef EXPLORE_CENSUS_H
#define EXPLORE_CENSUS_H

#include "explore/plan.h"

/* A slot that counts. */
struct member {
    uint64_t entity;
    const struct trait *trait;
    uint32_t slot;
    enum role role;
    bool is_scenery;
    bool is_core; /* among the few that the player moves; a large game has none */
};

/* Over the slots of one field. */
struct field_sums {
    uint64_t lively_changes, idle_changes;
    uint32_t members;
};

struct census {
    struct plan *plan;
    struct archive *archive;
    const struct sight *sight;
    struct member *members; /* with room for two more */
    uint32_t count, core_count;
    struct field_sums *fields;
};

/* Takes the first three members. It clears what the plan says of each slot, and decides whether the
 * game is busy. It fails only for lack of memory, and needs freeing then too. */
bool census_take(struct census *census);
void census_free(struct census *census);

#endif
