/* A whole `simctl netsim`, with both peers, the link and the oracle, against a replay of as many
 * ticks. */
#include "ci/bench/measure.h"

enum { TICKS = 100000 };

static double match(void *context)
{
    (void)context;
    return bench_shell(0,
                       "simctl netsim --sim ./pools.so --players 2 --ticks %d --protocol rollback "
                       "--latency 50 --jitter 10 --loss 5 --window 8 --delay 0 >/dev/null",
                       TICKS);
}

static double replay(void *context)
{
    (void)context;
    return bench_shell(0, "simctl replay pools.simrec --sim ./pools.so >/dev/null");
}

int main(void)
{
    bench_build_game("pools", "tests/games/restless_pools.c", "");
    bench_shell(
        0,
        "simctl record --sim ./pools.so --players 2 --ticks %d --lean -o pools.simrec >/dev/null",
        TICKS);
    bench_ratio(&(struct bench_def){"netsim: a match tick of pools / a replayed tick", "<= 10", 7,
                                    match, replay, NULL});
    return 0;
}
