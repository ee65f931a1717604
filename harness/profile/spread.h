/* Any number of times, in a fixed room. A percentile is right to within 1%. */
#ifndef PROFILE_SPREAD_H
#define PROFILE_SPREAD_H

#include <stdint.h>

enum { SPREAD_BITS = 7, SPREAD_BUCKETS = (64 - SPREAD_BITS + 1) << SPREAD_BITS };

/* Zeroed is empty, and then every figure of it is 0. */
struct spread {
    uint64_t count, total_ns, most_ns;
    struct {
        uint64_t count, total_ns;
    } buckets[SPREAD_BUCKETS];
};

void spread_add(struct spread *spread, uint64_t ns);
uint64_t spread_mean(const struct spread *spread);

/* The time that this many thousandths of them do not exceed. */
uint64_t spread_at(const struct spread *spread, uint32_t permille);

#endif
