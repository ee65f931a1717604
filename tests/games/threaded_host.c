/* Plays a module with bots, snapshots and rollbacks, for ThreadSanitizer to watch, and prints how
 * often memory was allocated on any thread.
 *
 *     threaded_host MODULE PARAMS TICKS [meddle]
 *
 * With `meddle`, a thread of its own reads the state during the ticks, which must be reported. */
#include <dlfcn.h>
#include <pthread.h>
#include <simctl/sim.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLAYERS = 3, ROLLBACK_EVERY = 45, ROLLBACK_TICKS = 5 };

int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *));

static atomic_ulong allocations;
static _Alignas(64) unsigned char state[1 << 20];
static unsigned char snapshot[1 << 20];

static void count_allocation(const volatile void *block, size_t size)
{
    allocations++;
}

static void ignore_free(const volatile void *block)
{
}

static void give_up(const simctl_match *match, const char *message)
{
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void *meddle(void *unused)
{
    memcpy(snapshot + sizeof snapshot - 64, state, 64);
    return NULL;
}

static void step(const simctl_sim_def *def, const simctl_match *match, long tick)
{
    uint64_t pads[PLAYERS] = {0};
    simctl_input inputs[PLAYERS] = {0};
    for (uint32_t seat = 0; seat < PLAYERS; seat++) {
        inputs[seat].data = &pads[seat];
        inputs[seat].size =
            (uint32_t)def->bot(match, state, seat, (uint64_t)tick + seat, &pads[seat]);
    }
    def->tick(match, state, inputs);
    const char *broken = tick % 16 == 0 ? def->invariant(match, state) : NULL;
    if (broken) give_up(match, broken);
}

int main(int count, char **words)
{
    void *module = count >= 4 ? dlopen(words[1], RTLD_NOW) : NULL;
    if (!module) give_up(NULL, count >= 4 ? dlerror() : "too few arguments");
    const simctl_sim_def *def = ((const simctl_sim_def *(*)(void))dlsym(module, "simctl_sim"))();
    simctl_match match = {
        .seed = 5, .players = PLAYERS, .seat = -1, .params = words[2], .fail = give_up};
    __sanitizer_install_malloc_and_free_hooks(count_allocation, ignore_free);
    def->open(&match);
    def->init(&match, state);
    pthread_t meddler = pthread_self();
    if (count > 4) pthread_create(&meddler, NULL, meddle, NULL);
    /* The game's threads are up and running after the first tick. */
    step(def, &match, 0);
    unsigned long at_start = allocations;
    size_t size = 0;
    for (long tick = 1; tick < strtol(words[3], NULL, 10); tick++) {
        if (tick % ROLLBACK_EVERY == 1)
            size = def->save(&match, state, snapshot, sizeof snapshot / 2);
        if (tick % ROLLBACK_EVERY == 1 + ROLLBACK_TICKS) def->load(&match, state, snapshot, size);
        step(def, &match, tick);
    }
    unsigned long in_ticks = allocations - at_start;
    if (count > 4) pthread_join(meddler, NULL);
    def->release(&match, state);
    def->close(&match);
    printf("%s at the start, %lu in ticks\n", at_start > 0 ? "some" : "none", in_ticks);
    return 0;
}
