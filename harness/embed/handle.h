/* What a game holds. embed/handle.c opens and closes it, and embed/calls.c has the calls between.
 */
#ifndef EMBED_HANDLE_H
#define EMBED_HANDLE_H

#include "base/limits.h"
#include "embed/driver.h"
#include "embed/take.h"

#ifdef __GNUC__
#define OWN_FRAME __attribute__((noinline))
#else
#define OWN_FRAME
#endif

/* `make coverage` defines it, to keep its counters out of a function that must end in a jump. */
#ifndef UNCOUNTED
#define UNCOUNTED
#endif

enum phase { PHASE_OPEN, PHASE_BETWEEN_TICKS, PHASE_IN_TICK, PHASE_OVER };

struct simctl_recorder {
    simctl_match match; /* first, so that a hook's match leads here */
    simctl_recorder_def def;
    simctl_sim_def game;
    enum phase phase;
    uint64_t tick; /* the last that has begun */

    struct take *take; /* set only by open, since a crash may read it at any time */
    simctl_input seats[MAX_PLAYERS];

    bool is_playing;
    bool may_jump; /* simctl restores snapshots, and so checks the order of the ticks itself */
    struct driven_game driven;
    const struct driver *driver;
    bool has_told_of_empty_seats;

    simctl_recorder_status status;
    char message[MESSAGE_SIZE];
};

/* Ends the recording or the playback, unless that is over already. */
void handle_end(simctl_recorder *recorder, simctl_recorder_status status, const char *message);
void handle_end_for(simctl_recorder *recorder, const struct problem *problem);

/* It is the last call in a function with next to no frame, so that nothing of the recorder's lies
 * where the game's variables will. */
UNCOUNTED static inline bool enter_tick(const simctl_recorder *recorder)
{
    const struct driver *driver = recorder ? recorder->driver : NULL;
    if (!driver || !driver->enter_tick) return true;
    return driver->enter_tick(driver->context);
}

#endif
