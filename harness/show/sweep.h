/* Unbroken runs through a film, in the background. They never draw, and never load a snapshot. */
#ifndef SHOW_SWEEP_H
#define SHOW_SWEEP_H

#include "run/child.h"
#include "show/deck.h"

/* Shared memory: one value for each state from the film's first, of which `count` are there. */
struct ledger {
    _Atomic uint64_t count;
    _Atomic uint32_t should_stop;
    union {
        uint64_t hash;
        double number; /* NaN where the state has no such field */
    } values[];
};

/* Zeroed, it can be closed. It must not move. */
struct sweep {
    const struct deck_def *deck;
    uint64_t last_tick;
    struct child child;
    double looked_s;
    struct ledger *ledger;
    size_t capacity;
    struct shelf snapshots; /* of an audit */
    char path[PATH_SIZE];   /* of a trace */
};

/* An audit gives the verdict, each state's hash, and snapshots for seeking. */
bool sweep_audit(struct sweep *sweep, const struct deck_def *deck, uint64_t last_tick,
                 struct problem *problem);

/* A trace gives one field's value in each state. */
bool sweep_trace(struct sweep *sweep, const struct deck_def *deck, const char *path,
                 struct problem *problem);

/* How many values can be read. */
size_t sweep_count(const struct sweep *sweep);

/* Asks it to stop early, and waits a moment. Returns whether it has ended. */
bool sweep_stop(struct sweep *sweep);

void sweep_close(struct sweep *sweep);

/* Reads a scalar as a number that can be plotted. */
double number_at(struct view view, const struct place *place);

#endif
