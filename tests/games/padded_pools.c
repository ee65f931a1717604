/* As dirty_pools.c at its worst: every 16 bytes of the state have floats and padding that holds
 * garbage, and some floats are NaNs of the sign that x86 gives them. */
#include <math.h>
#include <string.h>

#include "zoo.h"

enum { BODIES = 2543 };

struct body {
    uint8_t team;
    float x, y;
    uint32_t mood;
};

struct game {
    uint32_t tick, carry;
    struct body bodies[BODIES];
    uint32_t fx[66];
};

static void init(const simctl_match *match, void *state)
{
    struct game *game = state;
    uint32_t rng = (uint32_t)match->seed;
    memset(game->bodies, 0x5a, sizeof game->bodies);
    for (int i = 0; i < BODIES; i++) {
        game->bodies[i].x = game->bodies[i].y = 1;
        game->bodies[i].mood = next_random(&rng);
        if (i % 100 == 0) game->bodies[i].y = -NAN;
    }
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    uint32_t carry = game->carry + game->tick++;
    game->bodies[game->tick % BODIES].x += (float)pad_of(inputs, 0)->move_x;
    for (int i = 0; i < 1024; i++) {
        carry = (carry ^ game->bodies[i].mood) * 2654435761U;
        game->bodies[i].mood = carry = carry << 13 | carry >> 19;
    }
    game->fx[game->tick % 64] = game->carry = carry;
}

ZOO_SIM(.name = "padded_pools", .init = init, .ignore = "fx")
