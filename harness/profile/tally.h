/* Turns the scratch files of `struct times` into a build's figures, a block at a time. */
#ifndef PROFILE_TALLY_H
#define PROFILE_TALLY_H

#include "profile/lap.h"

/* Takes in a run of LAP_TICKS, and leaves each tick's lowest times so far in `best`. */
bool tally_run(const struct profile *profile, struct build_profile *build, uint32_t round,
               const struct output *times, const struct output *best, struct problem *problem);

/* After the last round. */
bool tally_best(const struct profile *profile, struct build_profile *build,
                const struct output *best, struct problem *problem);

bool tally_snapshots(struct build_profile *build, const struct lap_facts *facts,
                     const struct output *times, struct problem *problem);

#endif
