/* A game that is set up to run a film's inputs. Child only; failure is as in run/game.h. */
#ifndef SHOW_DECK_H
#define SHOW_DECK_H

#include "recorder/input_adapter.h"
#include "run/instance.h"
#include "show/film.h"

/* What it points to must outlive whatever uses it. */
struct deck_def {
    const struct film *film;
    const struct stage *stage;
    bool check; /* compare with the film's hashes, not just take its inputs */
    double timeout_s;
};

struct deck {
    const struct deck_def *def;
    struct game game;
    struct instance instance;
    struct seats seats;
    struct input_adapter adapter;
    uint64_t tick;
};

/* Leaves the state as `init` made it. It needs closing on failure too, and must not move. */
bool deck_open(struct deck *deck, const struct deck_def *def, struct watch *watch);

/* How states are hashed: as the film's were, if they are checked. */
const struct header *deck_header(const struct deck *deck);

/* Are the film's keyframes snapshots of the kind that this build takes? */
bool deck_takes_keyframes(const struct deck *deck);

/* Brings a new state to the film's first tick. */
bool deck_cue(struct deck *deck);

/* The film's inputs for a tick, in this build's type, or NULL. */
const simctl_input *deck_inputs(struct deck *deck, uint64_t tick);

bool deck_step(struct deck *deck);

void deck_close(struct deck *deck);

#endif
