/* Chooses which of a run's zones are kept one by one: for the timelines, and for the trace. Child
 * only. */
#ifndef PROFILE_SIEVE_H
#define PROFILE_SIEVE_H

#include "profile/profile.h"

struct sieve_def {
    struct zone_log *log; /* which the listener is filling in too */
    bool traces;
    uint64_t median_ns;
    uint32_t slowest_count;
    struct slow_tick slowest[SLOWEST_KEPT];
};

struct sieve {
    const struct sieve_def *def;
    uint64_t off_median_ns; /* of the most typical tick so far */
    bool is_tracing;
};

/* `from_start`: the trace has what comes before the first tick, too. */
void sieve_open(struct sieve *sieve, const struct sieve_def *def, bool from_start);

/* After each tick that is measured. Its hash follows on from it. */
void sieve_tick(struct sieve *sieve, struct zone_span tick, uint64_t hash_end_ns);

/* At any other time. */
void sieve_drain(struct sieve *sieve);

#endif
