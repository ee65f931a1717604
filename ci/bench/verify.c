/* How `simctl verify` scales with cores, and with files. */
#include <stddef.h>

#include "ci/bench/measure.h"

static double two_cores(void *context)
{
    (void)context;
    return bench_shell(0, "taskset -c 0,1 simctl verify all");
}

static double one_core(void *context)
{
    (void)context;
    return bench_shell(0, "taskset -c 0 simctl verify all");
}

static double a_tenth(void *context)
{
    (void)context;
    return bench_shell(0, "taskset -c 0,1 simctl verify all/*0.simrec");
}

int main(void)
{
    bench_shell(0, "mkdir all && seq 200 | xargs -P 2 -I N simctl record --sim derelict --players "
                   "4 --ticks 1800 --seed N -o all/N.simrec");
    bench_ratio(&(struct bench_def){"verify 200 recordings: one core / two", ">= 1.8", 3, one_core,
                                    two_cores, NULL});
    bench_ratio(
        &(struct bench_def){"verify 200 recordings / 20", "<= 10", 3, two_cores, a_tenth, NULL});
    return 0;
}
