/* What the quests share. Each is a small game of its own kind, for `simctl fuzz`, with a bug where
 * it ends. None has a bot, and blind input gets to the end of none. -DLIVELY adds scenery that
 * never keeps still. */
#ifndef QUEST_H
#define QUEST_H

#include <math.h>
#include <simctl/sim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUTTON_A = 1, BUTTON_B = 2 };

struct pad {
    int8_t x, y;
    uint8_t buttons;
};

static inline struct pad pad_of(const simctl_input *inputs, uint32_t seat)
{
    return *(const struct pad *)inputs[seat].data;
}

static inline int lean(int8_t axis)
{
    return (axis > 64) - (axis < -64);
}

static inline uint32_t roll(uint32_t *rng, uint32_t bound)
{
    *rng = *rng * 1664525u + 1013904223u;
    return (*rng >> 8) % bound;
}

#ifdef LIVELY
enum { SPARKS = 48 };
#else
enum { SPARKS = 0 };
#endif

struct scenery {
    uint32_t tick, rng;
    struct spark {
        float x, y, vx, vy;
        int32_t life;
    } sparks[SPARKS + 1];
};

/* Sparks fly from where the player is. */
static inline void stir(struct scenery *scenery, float x, float y)
{
    scenery->tick++;
    roll(&scenery->rng, 2);
    for (struct spark *spark = scenery->sparks; spark < scenery->sparks + SPARKS; spark++) {
        spark->x += spark->vx;
        spark->y += spark->vy -= 0.01f;
        if (spark->life-- > 0) continue;
        *spark = (struct spark){.x = x, .y = y, .life = 20 + (int32_t)roll(&scenery->rng, 40)};
        spark->vx = (float)roll(&scenery->rng, 200) / 500 - 0.2f;
        spark->vy = (float)roll(&scenery->rng, 200) / 500;
    }
}

/* With -DMARK the end is no bug, and leaves a file `over`. That spares a test the shrinking. */
static inline const char *rule_broken(bool is_over)
{
#ifdef MARK
    FILE *mark = is_over ? fopen("over", "w") : NULL;
    if (mark) fclose(mark);
    return NULL;
#else
    return is_over ? "the quest is over" : NULL;
#endif
}

/* It needs a `struct game` with `is_over`, and a `tick`. */
#define QUEST(...)                                                             \
    static const char *invariant(const simctl_match *match, const void *state) \
    {                                                                          \
        return rule_broken(((const struct game *)state)->is_over);             \
    }                                                                          \
    const simctl_sim_def *simctl_sim(void)                                     \
    {                                                                          \
        static const simctl_sim_def def = {.abi = SIMCTL_ABI,                  \
                                           .state_size = sizeof(struct game),  \
                                           .state_type = "struct game",        \
                                           .input_size = sizeof(struct pad),   \
                                           .input_type = "struct pad",         \
                                           .tick = tick,                       \
                                           .invariant = invariant,             \
                                           __VA_ARGS__};                       \
        return &def;                                                           \
    }

#endif
