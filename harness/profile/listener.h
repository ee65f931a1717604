/* Hears the marks of simctl/zones.h. Child only: a process listens once, before it loads the game,
 * and until it ends. All of these are for the thread that calls the hooks. */
#ifndef PROFILE_LISTENER_H
#define PROFILE_LISTENER_H

#include <time.h>

#include "profile/zone_log.h"

/* The raw clock, which no time service slews. */
static inline uint64_t stopwatch_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

/* Only finds out whether the game marks any zone. */
void listen_for_any(_Atomic bool *heard);

/* Returns false if memory runs out. */
bool listen_into(struct zone_log *log);

/* The totals cover the time from the first tick that is counted until listener_stop_counting; of
 * this thread, only the ticks themselves. */
void listener_enter_tick(void);
void listener_leave_tick(void);
void listener_stop_counting(void);

/* Hands over the zones that have ended since the last call. */
void listener_drain(void (*take)(void *context, const struct zone_span *span), void *context);

/* Counts the zones that are still open. */
void listener_finish(void);

#endif
