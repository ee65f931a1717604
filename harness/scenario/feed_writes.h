/* A script's inputs, turned into writes to the bytes of a game's input. */
#ifndef SCENARIO_FEED_WRITES_H
#define SCENARIO_FEED_WRITES_H

#include "scenario/feed.h"

#define MAX_SCRIPT_WRITES (4u << 20)
#define WHOLE_INPUT UINT32_MAX

struct write {
    uint32_t player;
    uint32_t from, to;
    uint32_t field;        /* in the input's layout, or WHOLE_INPUT */
    uint32_t offset;       /* of the field in the input */
    uint32_t data, length; /* its bytes in the pool; the rest of the field gets zeros */
    uint32_t order;        /* in the script, where the later wins */
};

struct writes {
    struct buffer list; /* of struct write */
    struct buffer pool;
};

/* The scenario has a script. The caller frees both buffers, on failure too. */
bool writes_from_script(struct writes *writes, const struct feed_def *def, struct problem *problem);

#endif
