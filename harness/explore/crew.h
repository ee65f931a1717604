/* A search's workers, and what their supervisor does when one of them stops. */
#ifndef EXPLORE_CREW_H
#define EXPLORE_CREW_H

#include "explore/search.h"

enum { STACKS_KEPT = 128 };

/* A job is a worker, and with two builds its twin; they start and stop together. */
struct crew {
    struct search search;
    uint32_t job_count, post_count;
    struct post posts[2 * MOST_JOBS];
    struct child children[2 * MOST_JOBS];
    double started_s, saved_s;
    double timeout_s;
    uint64_t repeat_cost;
    uint32_t wall_tick, wall_deaths;
    uint64_t old_stacks[STACKS_KEPT]; /* of crashes that need no further look, in a ring */
    uint32_t old_stack_count;
    struct run run; /* of the child that ended last */
    struct bug bug; /* that it died of */
};

/* Of a child that has ended; 0 where the stack does not tell one death from another. */
uint64_t crew_stack_key(const struct child *child, const struct post *post);
bool crew_is_old_stack(const struct crew *crew, uint64_t stack);

/* Steers the search away from a death that it has met before. */
void crew_learn_from_death(struct crew *crew, const struct post *post);

/* For a death or an alarm. Returns false only if the search cannot go on. */
bool crew_look_into(struct crew *crew, const struct post *post, bool died, uint64_t stack);

#endif
