/* Chooses which of a run's zones are kept one by one: for the timelines, and for the trace. Child
 * only. */
#ifndef PROFILE_SIEVE_H
#define PROFILE_SIEVE_H

#include "profile/profile.h"

struct sieve {
    const struct profile *profile;
    const struct build_profile *build;
    uint64_t median_ns, off_median_ns; /* the latter, of the most typical tick so far */
    bool is_tracing;
};

/* The listener is filling in the build's zone log. */
void sieve_open(struct sieve *sieve, const struct profile *profile,
                const struct build_profile *build);

/* After each tick that is measured. Its hash follows on from it. */
void sieve_tick(struct sieve *sieve, struct span tick, uint64_t hash_end_ns);

/* At any other time. */
void sieve_drain(struct sieve *sieve);

#endif
