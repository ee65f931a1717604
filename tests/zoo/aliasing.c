/* An optimiser takes it that a store to an integer cannot change a float. */
#include <string.h>
#include "zoo.h"

struct game { uint32_t tick, bouncing; float speeds[2], impact; };

static void flip_sign(float *number)
{
#ifdef FIXED
    uint32_t bits;
    memcpy(&bits, number, sizeof bits);
    bits ^= 0x80000000u;
    memcpy(number, &bits, sizeof bits);
#else
    *(uint32_t *)number ^= 0x80000000u; /* FAULT */
#endif
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    if (++game->tick % 50 != 0) return;
    game->speeds[0] = (float)game->tick;
    flip_sign(&game->speeds[game->bouncing]);
    game->impact = game->speeds[0];
}

ZOO_SIM(.name = "aliasing")
