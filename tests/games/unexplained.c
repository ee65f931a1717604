/* The clock is read by a system call, which no library function stands in front of. */
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../zoo/zoo.h"

struct game {
    uint32_t tick;
    int64_t luck;
};

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    struct timespec now = {0};
    if (++game->tick != 70) return;
#ifndef FIXED
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
#endif
    game->luck = now.tv_sec * 1000000000 + now.tv_nsec; /* FAULT */
}

ZOO_SIM(.name = "unexplained")
