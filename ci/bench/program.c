/* What it costs to replay a game in a program of its own, and not as a module. */
#include "ci/bench/measure.h"

static double replay_program(void *context)
{
    (void)context;
    return bench_shell(0, "simctl replay m.simrec --sim ./pools");
}

static double replay_module(void *context)
{
    (void)context;
    return bench_shell(0, "simctl replay m.simrec --sim ./pools.so");
}

int main(void)
{
    bench_build_game("pools", "tests/zoo/pools.c", "");
    bench_shell(0, "cc -O2 -I\"$ROOT/harness/include\" \"$ROOT/tests/games/own_loop.c\" ./pools.so "
                   "\"$(dirname \"$(command -v simctl)\")/lib/libsimctl-recorder.a\" -pthread -ldl "
                   "-o pools");
    bench_shell(0, "simctl record --sim ./pools.so --players 4 --ticks 300000 -o m.simrec");
    bench_ratio(&(struct bench_def){"replay of pools as a program / as a module", NULL, 5,
                                    replay_program, replay_module, NULL});
    return 0;
}
