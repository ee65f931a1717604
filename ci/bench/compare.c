/* `simctl compare` against one replay of the same recording. */
#include "ci/bench/measure.h"

static double replay(void *sim)
{
    return bench_shell(0, "simctl replay match.simrec --sim %s", (const char *)sim);
}

static double compare_two_builds(void *sim)
{
    return bench_shell(0, "simctl compare match.simrec --sim %s --sim %s", (const char *)sim,
                       (const char *)sim);
}

static double compare_two_files(void *sim)
{
    (void)sim;
    return bench_shell(0, "simctl compare match.simrec match.simrec");
}

static void measure(const char *name, char *sim, int ticks)
{
    bench_shell(0, "simctl record --sim %s --players 4 --ticks %d -o match.simrec", sim, ticks);
    bench_ratio(&(struct bench_def){name, NULL, 5, compare_two_builds, replay, sim});
}

int main(void)
{
    char pools[] = "./pools.so";
    char derelict[] = "derelict";
    bench_build_game("pools", "tests/zoo/pools.c", "");
    measure("compare two builds of pools / replay", pools, 100000);
    measure("compare two builds of derelict / replay", derelict, 10000);
    bench_ratio(&(struct bench_def){"compare two recordings of derelict / replay", NULL, 5,
                                    compare_two_files, replay, derelict});
    return 0;
}
