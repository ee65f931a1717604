/* Setting a match up reads a variable that lies near the top of the stack, and is never set. */
#include "zoo.h"

struct game {
    int32_t gold;
};

__attribute__((noinline)) static void fill_purses(volatile int32_t *purses)
{
    purses[0] = 1;
}

static void init(const simctl_match *match, void *state)
{
    volatile int32_t purses[64];
    (void)match;
    fill_purses(purses);
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it is the planted fault */
    ((struct game *)state)->gold = purses[16];
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    (void)match, (void)state, (void)inputs;
}

ZOO_SIM(.name = "uninit_setup", .init = init)
