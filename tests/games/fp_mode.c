/* A blast is worked out under another floating-point mode, which is then left on: rounding upwards,
 * or with -DFLUSH, denormals as zero. */
#include <fenv.h>

#include "../zoo/zoo.h"

struct game {
    uint32_t tick;
    float height, glow;
};

static void change_mode(void)
{
#if defined FLUSH && defined __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); /* FLUSH */
#else
    fesetround(FE_UPWARD); /* FAULT */
#endif
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    volatile struct game *game = state;
    fenv_t before;
    game->height = game->height * 0.99f + 0.37f;
    game->glow = game->glow * 0.5f + 1e-40f;
    if (++game->tick != 40) return;
    fegetenv(&before);
    change_mode();
    game->height = game->height / 3;
#ifdef FIXED
    fesetenv(&before);
#endif
}

ZOO_SIM(.name = "fp_mode")
