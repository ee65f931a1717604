/* What keeps long matches cheap. `make bench BENCH=scale` has the times. */
#include <stdlib.h>

#include "support/support.h"

SUITE(growth);

static void assert_flat_memory(const char *command, int ticks)
{
    const char *game = build_game("tests/games/crowd.c", "-DCOUNT=1");
    /* ASan would keep all that is freed. */
    setenv("ASAN_OPTIONS", "abort_on_error=1:quarantine_size_mb=0", true);
    struct outcome brief = simctl("%s --sim %s --ticks %d", command, game, ticks / 10);
    struct outcome whole = simctl("%s --sim %s --ticks %d", command, game, ticks);
    assert_verdict(whole, "pass");
    cr_assert_lt(whole.peak_memory_kb, brief.peak_memory_kb + 4000, "%ld KB, from %ld",
                 whole.peak_memory_kb, brief.peak_memory_kb);
}

Test(growth, netsim_takes_no_memory_for_each_tick)
{
    assert_flat_memory("netsim --protocol lockstep", (int)soak_count(100000, 1000000));
}

Test(growth, check_takes_no_memory_for_each_tick)
{
    assert_flat_memory("check --players 200", (int)soak_count(6000, 60000));
}
