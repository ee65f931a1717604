/* Holds a suspicion against fresh processes that start from tick 0. */
#ifndef EXPLORE_WITNESS_H
#define EXPLORE_WITNESS_H

#include "explore/search.h"

enum { BUGS_AT_ONCE = 8 };

/* What one command made of a recording. */
struct testimony {
    uint32_t count;
    struct bug bugs[BUGS_AT_ONCE];
    const char *passes[BUGS_AT_ONCE];  /* of `check`, that showed each */
    uint64_t last_ticks[BUGS_AT_ONCE]; /* that each needs */
    struct run run;
};

/* A recording of the match with these inputs, and no true hashes. It needs closing on failure too.
 */
bool draft_write(const struct search *search, const struct buffer *rows, struct output *draft,
                 struct problem *problem);

/* Runs the file's inputs on one build, up to `last_tick` or, with 0, to their end. If `out` is not
 * NULL it gets a true recording of that, and this returns whether it did. */
bool witness_replay(const struct search *search, const char *file, uint32_t side,
                    uint64_t last_tick, struct output *out, struct testimony *testimony);

/* `pass` is the only one to run, or NULL. */
void witness_check(const struct search *search, const char *file, uint32_t side, const char *pass,
                   struct testimony *testimony);

void witness_compare(const struct search *search, const char *file, struct testimony *testimony);

/* Fills in the bugs from the run, which was a replay's or a comparison's. */
void testimony_of_run(struct testimony *testimony, enum witness witness);

/* Describes a run's death or broken invariant. Returns false if it had neither. */
bool bug_of_run(const struct run *run, struct bug *bug);

bool bugs_are_alike(const struct bug *a, const struct bug *b);

#endif
