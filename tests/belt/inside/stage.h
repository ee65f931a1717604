/* A match of belt in the test's own process, played through the game's hooks. */
#ifndef BELT_INSIDE_STAGE_H
#define BELT_INSIDE_STAGE_H

#include "belt/state.h"

#include "support/support.h"

const simctl_sim_def *belt_sim(void);

struct stage {
    struct belt game;
    simctl_match match;
    struct belt_input inputs[MAX_PLAYERS];
    bool absent[MAX_PLAYERS];
    bool has_bots;
    char failure[400];
};

/* A crowded little belt with frail ships, in which much dies in few ticks. */
extern const char melee[];

struct stage *stage_open(const char *scene, const char *params, uint32_t players);
void stage_close(struct stage *stage);

/* Asserts the invariant after each tick. */
void stage_run(struct stage *stage, uint32_t ticks);

/* Of all that `describe` reports. */
uint64_t stage_hash(const struct stage *stage);
struct buffer stage_save(const struct stage *stage);

#endif
