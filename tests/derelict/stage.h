/* A match for tests to arrange by hand, played through the game's own hooks. */
#ifndef TESTS_DERELICT_STAGE_H
#define TESTS_DERELICT_STAGE_H

#include "derelict/derelict.h"

#include <simctl/sim.h>

/* Params that leave the ship empty, but for the one core that keeps the round from being won. */
#define QUIET_SHIP                                                                          \
    "\"cores\":1,\"scientists\":0,\"breaches\":0,\"sentries\":0,\"fences\":0,\"crates\":0," \
    "\"creeps\":0"

struct stage {
    simctl_match match; /* first, so that `fail` can find the stage */
    char failure[RULES_ERROR_SIZE];
    struct world *world; /* NULL if open failed */
    struct derelict game;
    struct derelict_input inputs[MAX_MARINES];
    bool absent[MAX_MARINES];
};

const simctl_sim_def *derelict_sim(void);

struct stage *stage_open(uint64_t seed, uint32_t players, const char *params);

/* A quiet ship with every marine already aboard. */
struct stage *stage_quiet(uint32_t players);

/* As stage_quiet, with one of the rules changed from the first round on. */
#define STAGE_WITH(stage, rule, value) ((stage)->world->rules.rule = (value), stage_restart(stage))
void stage_restart(struct stage *stage);

void stage_close(struct stage *stage);

/* Holds the inputs for so many ticks, and asserts the invariant after each. */
void stage_run(struct stage *stage, int32_t ticks);

/* Lets the bots choose the next inputs. */
void stage_ask_bots(struct stage *stage, struct rng *rng);

void stage_put_marine(struct stage *stage, uint32_t seat, struct vec position);

/* A point so many hundredths of a tile from the hub of the airlock's room, which is clear floor for
 * three tiles each way. */
struct vec stage_spot(const struct stage *stage, int32_t x, int32_t y);

uint32_t stage_count_fx(const struct stage *stage, enum fx_kind kind);

#endif
