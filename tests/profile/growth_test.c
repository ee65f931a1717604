/* What keeps long matches and large maps cheap. `make bench BENCH=scale` has the times. */
#include <stdlib.h>

#include "support/support.h"

SUITE(growth);

/* The hashes are those that comparing the members one with another gives. */
Test(growth, a_large_map_hashes_the_same_however_it_is_sorted)
{
    static const char *const cases[][2] = {{"i", "f9e881a50dc07886"},
                                           {"(i-150)*0x10203040506", "421cf159d8afbfc9"},
                                           {"i/2", "15cc50b69c2df06a"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *game = build_game(
            "tests/games/crowd.c", format("-DCOUNT=300 -DUNORDERED '-DID(i)=(%s)'", cases[i][0]));
        assert_member(simctl("record --sim %s --ticks 3 -o a.simrec", game), "hash", cases[i][1]);
    }
}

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
