/* A negative float cast to unsigned wraps on x86, and becomes 0 on most other processors. */
#include "zoo.h"

struct game { float angle; uint32_t sector; };

static void init(const simctl_match *match, void *state)
{
    ((struct game *)state)->angle = 80;
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    game->angle -= 2;
#ifdef FIXED
    game->sector = (uint32_t)(int32_t)game->angle % 64;
#else
    game->sector = (uint32_t)game->angle % 64; /* FAULT */
#endif
}

ZOO_SIM(.name = "float_cast", .init = init)
