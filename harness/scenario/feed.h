/* Each tick's inputs, from a scenario's script, the game's bot, or a seeded stand-in for a player.
 */
#ifndef SCENARIO_FEED_H
#define SCENARIO_FEED_H

#include <simctl/sim.h>

#include "scenario/scenario.h"
#include "state/layout.h"

struct feed;

/* What a feed needs to know of the game. It must outlive the feed. */
struct feed_def {
    const struct scenario *scenario;
    uint64_t seed;
    uint32_t players;
    uint32_t input_size;
    bool variable_input;
    const struct layout *input_layout; /* empty if not known */
    void *context;
    /* NULL where the game lacks the hook. `input` is zeroed, and aligned for any type. */
    size_t (*bot)(void *context, uint32_t player, uint64_t random, void *input);
    bool (*accepts)(void *context, const void *input, size_t size);
};

/* Checks the script against the input's type. Returns NULL on failure. */
struct feed *feed_open(const struct feed_def *def, struct problem *problem);

/* The inputs of tick 1, then 2, and so on, valid until the next call. It allocates nothing. */
const simctl_input *feed_next(struct feed *feed);

void feed_free(struct feed *feed);

#endif
