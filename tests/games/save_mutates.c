/* Saving empties a queue of pending damage, so a peer that saves is hurt sooner. With -DSAVED there
 * is no describe, and every hash is a save. With -DALARMED, a timer interrupts system calls. */
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "../zoo/zoo.h"

struct game {
    uint32_t tick, rng, pending, armour;
};

static void settle(struct game *game)
{
    game->armour += game->pending / 2; /* FAULT */
    game->pending = 0;
}

#ifdef ALARMED
static void on_alarm(int number)
{
}

__attribute__((constructor)) static void start_timer(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
}
#endif

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    if (++game->tick >= 30) game->pending += 1 + 2 * (next_random(&game->rng) % 5);
    if (game->tick % 16 == 0) settle(game);
}

static size_t save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    if (capacity < sizeof(struct game)) return sizeof(struct game);
#ifdef ALARMED
    usleep(10000);
#endif
#ifndef FIXED
    settle((struct game *)state);
#endif
    memcpy(buffer, state, sizeof(struct game));
    return sizeof(struct game);
}

static void load(const simctl_match *match, void *state, const void *buffer, size_t size)
{
    memcpy(state, buffer, size);
}

#ifdef SAVED
ZOO_SIM(.name = "save_mutates", .save = save, .load = load)
#else
static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    const struct game *game = state;
    visitor->values(visitor, "armour", SIMCTL_U32, &game->armour, 1);
    visitor->values(visitor, "rng", SIMCTL_U32, &game->rng, 1);
}

ZOO_SIM(.name = "save_mutates", .save = save, .load = load, .describe = describe)
#endif
