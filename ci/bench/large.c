/* What hashing adds to a tick of a 62.5 MiB state of which a tick writes 1%. */
#include <stdlib.h>
#include <sys/mman.h>

#include "base/hash.h"
#include "ci/bench/measure.h"
#include "run/child.h"

enum { FEW_TICKS = 20, TRACKED_TICKS = 4000, WHOLE_TICKS = 200 };

struct large {
    const simctl_sim_def *def;
    simctl_match match;
    void *state;
    const char *command; /* that takes a number of ticks */
    int ticks;
};

static double bare_tick(struct large *large)
{
    _Alignas(16) uint8_t pad[16] = {0};
    const simctl_input input = {.data = pad, .size = (uint32_t)large->def->input_size};
    double start_s = clock_seconds();
    for (int i = 0; i < WHOLE_TICKS; i++) large->def->tick(&large->match, large->state, &input);
    return (clock_seconds() - start_s) / WHOLE_TICKS;
}

static double hash_all(void *context)
{
    const struct large *large = context;
    volatile uint64_t hash = 0;
    double start_s = clock_seconds();
    for (int i = 0; i < WHOLE_TICKS; i++)
        hash = hash ^ hash_bytes(large->state, large->def->state_size);
    return (clock_seconds() - start_s) / WHOLE_TICKS;
}

/* All that a command spends on a tick besides the game's own work, page faults included. A short
 * run stands for starting up. */
static double overhead(void *context)
{
    struct large *large = context;
    double start_s = bench_shell(0, "%s %d", large->command, FEW_TICKS);
    double all_s = bench_shell(0, "%s %d", large->command, FEW_TICKS + large->ticks);
    return (all_s - start_s) / large->ticks - bare_tick(large);
}

static void measure(struct large *large, const char *name, const char *target, const char *command,
                    int ticks)
{
    large->command = command;
    large->ticks = ticks;
    bench_ratio(&(struct bench_def){name, target, 5, overhead, hash_all, large});
}

int main(void)
{
    bench_build_game("large", "tests/zoo/pools.c", "-DSCALE=1600 -DTOUCH=160");
    struct large large = {.def = bench_load_game("large"),
                          .match = {.seed = 1, .players = 1, .seat = -1, .params = "{}"}};
    large.state = mmap(NULL, large.def->state_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (large.state == MAP_FAILED) bench_fail("out of memory");
    large.def->init(&large.match, large.state);
    measure(&large, "hashing in record of 62.5 MiB, 1% written / XXH3 of all", NULL,
            "simctl record --sim ./large.so -o large.simrec --ticks", TRACKED_TICKS);
    measure(&large, "hashing in replay of it / XXH3 of all", "<= 0.2",
            "simctl replay large.simrec --sim ./large.so --until", TRACKED_TICKS);
    measure(&large, "the same where writes are not tracked / XXH3 of all", NULL,
            "SIMCTL_TRACK_WRITES=0 simctl replay large.simrec --sim ./large.so --until",
            WHOLE_TICKS);
    return 0;
}
