/* long has 64 bits on Linux, and 32 on Windows and on 32-bit targets. */
#include "zoo.h"

#ifdef FIXED
typedef uint64_t wide;
#else
typedef unsigned long wide;
#endif

struct game { uint32_t tick, gold, tax; };

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    game->gold = ++game->tick * 1000000;
    wide levy = (wide)game->gold * 210; /* FAULT */
    game->tax = (uint32_t)(levy / 1000);
}

ZOO_SIM(.name = "long_width")
