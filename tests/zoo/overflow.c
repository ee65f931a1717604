/* An optimiser takes it that a signed sum never wraps, and drops the test for whether it did. */
#include "zoo.h"

struct game { int32_t score; uint32_t rollovers; };

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    int32_t before = game->score;
#ifdef FIXED
    game->score = (int32_t)((uint32_t)before + 70000000);
#else
    game->score = before + 70000000; /* FAULT */
#endif
    if (game->score < before) game->rollovers++;
}

ZOO_SIM(.name = "overflow")
