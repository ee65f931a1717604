/* What recording `pools` costs the game's thread, as a share of a 60 Hz frame. */
#include <stdio.h>
#include <stdlib.h>

#include "ci/bench/measure.h"

enum { ROUNDS = 5 };

struct variant {
    const char *name, *arguments, *target;
};

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const struct variant *variant)
{
    double shares[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        char line[64] = "";
        bench_shell(0, "./looped %s >seconds", variant->arguments);
        FILE *file = fopen("seconds", "r");
        if (!file || !fgets(line, sizeof line, file)) bench_fail("the game left no figure");
        fclose(file);
        shares[round] = strtod(line, NULL) * 60 * 100;
    }
    bench_shell(0, "simctl replay looped.simrec --sim ./pools.so");
    qsort(shares, ROUNDS, sizeof *shares, by_size);
    bench_figure(variant->name, shares[ROUNDS / 2], "% of a frame", variant->target);
}

int main(void)
{
    static const struct variant variants[] = {
        {"recording pools, on the game's thread", "", "< 0.2"},
        {"the same with the guard", "guard", NULL},
        {"the same, lean", "lean", NULL},
        {"the same, with 8 MiB of other work between ticks", "cold", NULL}};
    bench_build_game("pools", "tests/zoo/pools.c", "");
    bench_shell(0, "simctl layout --sim ./pools.so --include pools.c -o table.c && "
                   "${CC:-cc} -O2 -I\"$ROOT/harness/include\" -I\"$ROOT/tests/zoo\" table.c "
                   "\"$ROOT/tests/games/timed_loop.c\" ../../lib/libsimctl-recorder.a -pthread "
                   "-ldl -o looped");
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) measure(&variants[i]);
    return 0;
}
