/* The child's side of live play. Failure is as in run/game.h. */
#ifndef SHOW_SITTING_H
#define SHOW_SITTING_H

#include "show/bindings.h"
#include "show/live.h"
#include "show/painter.h"

struct sitting {
    const struct live_def *def;
    struct live *live;
    struct live_status *status;
    struct result *result;

    struct deck_def from;
    struct deck deck; /* its game is the match's, with or without a film */
    struct painter painter;
    struct bindings bindings;
    struct controls controls[MAX_LENSES];
    struct seats seats; /* each seat's input for the coming tick */

    struct header header;
    struct writer *writer;
    struct recorder *recorder;

    bool is_paused, wants_to_quit, wants_picture;
    struct request request;
    double due_s; /* of the next tick */
};

/* A child's work, whose context is a struct live. */
void sitting_run(void *context, struct watch *watch);

/* For a game that is open: what does not depend on where its recording starts. */
bool sitting_set_table(struct sitting *sitting);

/* Starts the recording with the present state, which is of that tick. */
bool sitting_start_recording(struct sitting *sitting, uint64_t tick);

/* Runs and records the next tick. */
bool sitting_tick(struct sitting *sitting, const simctl_input *inputs);

void sitting_note(struct sitting *sitting, uint64_t tick, const char *text);

/* Writes a local player's next input into its seat, in `seats`. */
void sitting_read_player(struct sitting *sitting, uint32_t player, uint32_t seat);

/* Serves the viewer until the next tick is due. Returns false if the match is to end instead.
 * `meanwhile` may be NULL, or is called every few milliseconds. */
bool sitting_wait(struct sitting *sitting, void (*meanwhile)(void *), void *context);

#endif
