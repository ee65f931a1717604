/* Many matches at once: over random networks, or over a grid of latency and loss. */
#ifndef NETSIM_BATCH_H
#define NETSIM_BATCH_H

#include "netsim/netsim.h"

/* What chance must leave alone: a bit for each link_key, and these. */
enum {
    PIN_NETWORK = 1 << LINK_KEYS,
    PIN_PROTOCOL = PIN_NETWORK << 1,
    PIN_PLAYERS = PIN_NETWORK << 2,
    PIN_SYNC = PIN_NETWORK << 3,
    PIN_MATCHES = PIN_NETWORK << 4,
    PIN_DRIFT = PIN_NETWORK << 5,
    PIN_MESSAGES = PIN_NETWORK << 6
};

/* Makes a network, a protocol's settings, joins and leaves out of the def's seed. Moves, a delay
 * and a window that are set already stay too. */
void netsim_randomize(struct netsim_def *def, uint32_t pinned);

/* A match in short. */
struct digest {
    struct problem problem;
    uint32_t protocol, moves, depth_95;
    uint64_t ticks, states_checked, messages;
    uint64_t frames, stalls, missed, rollbacks;
    double bytes_per_s;
};

struct batch_def {
    size_t count;
    uint32_t jobs;
    const void *context;
    void (*define)(const void *context, size_t index, struct netsim_def *def);
};

/* Returns a digest for each, to be freed with batch_free; or NULL. */
struct digest *batch_run(const struct batch_def *def, struct progress progress,
                         struct problem *problem);
void batch_free(struct digest *digests, size_t count);

void digest_outcome(struct digest *digest, const struct netsim_def *def,
                    const struct netsim_outcome *outcome);

#endif
