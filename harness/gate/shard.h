/* One machine's share of some work. */
#ifndef GATE_SHARD_H
#define GATE_SHARD_H

#include <stdint.h>

#include "base/problem.h"

enum { MAX_SHARDS = 4096 };

struct shard {
    uint32_t index, count; /* index is from 1 */
};

/* Reads I/N. NULL is the whole, 1/1. A fault is VERDICT_USAGE. */
bool shard_parse(const char *text, struct shard *shard, struct problem *problem);

#endif
