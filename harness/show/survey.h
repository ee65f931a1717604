/* Unbroken runs through a film, in the background. They never draw, and never load a snapshot. */
#ifndef SHOW_SURVEY_H
#define SHOW_SURVEY_H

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
struct survey {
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
bool survey_audit(struct survey *survey, const struct deck_def *deck, uint64_t last_tick,
                  struct problem *problem);

/* A trace gives one field's value in each state. */
bool survey_trace(struct survey *survey, const struct deck_def *deck, const char *path,
                  struct problem *problem);

/* How many values can be read. */
size_t survey_count(const struct survey *survey);

/* Asks it to stop early, and waits a moment. Returns whether it has ended. */
bool survey_stop(struct survey *survey);

void survey_close(struct survey *survey);

#endif
