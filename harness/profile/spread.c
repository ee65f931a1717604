#include "profile/spread.h"

#include <stddef.h>

/* Each doubling of the time has the same number of buckets. */
static size_t bucket_of(uint64_t ns)
{
    size_t shift = 0;
    while (ns >> shift >> SPREAD_BITS > 1) shift++;
    return (shift << SPREAD_BITS) + (size_t)(ns >> shift);
}

void spread_add(struct spread *spread, uint64_t ns)
{
    size_t bucket = bucket_of(ns);
    spread->buckets[bucket].count++;
    spread->buckets[bucket].total_ns += ns;
    spread->count++;
    spread->total_ns += ns;
    if (ns > spread->most_ns) spread->most_ns = ns;
}

uint64_t spread_mean(const struct spread *spread)
{
    return spread->count ? spread->total_ns / spread->count : 0;
}

uint64_t spread_at(const struct spread *spread, uint32_t permille)
{
    uint64_t rank = (spread->count * permille + 999) / 1000;
    uint64_t seen = 0;
    for (size_t i = 0; rank < spread->count && i < SPREAD_BUCKETS; i++) {
        seen += spread->buckets[i].count;
        if (seen >= rank && seen > 0) return spread->buckets[i].total_ns / spread->buckets[i].count;
    }
    return spread->most_ns;
}
