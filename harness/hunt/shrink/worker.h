/* A child that keeps one build's match at some tick, and tries what may follow in forks of itself.
 *
 * A fork is a whole snapshot, with the game's heap and globals, and needs no hook. A game that has
 * started threads cannot be forked; its worker runs the trial itself, and a new one is started.
 */
#ifndef HUNT_SHRINK_WORKER_H
#define HUNT_SHRINK_WORKER_H

#include "hunt/compare/channel.h"
#include "hunt/shrink/tape.h"
#include "run/stage.h"

struct board;

/* Set the first five members, and zero the rest. It must not move. */
struct worker {
    const struct stage *stage;
    const struct palette *palette;
    size_t most_cells;
    double timeout_s;
    struct channel *channel; /* gets a trial's states; if NULL, invariants are checked instead */

    struct child child;
    struct board *board;
    uint32_t players;
    size_t position;                   /* the rows that it has played */
    size_t palette_sent, palette_room; /* bytes */
    bool has_answered;
};

/* Starts a trial of a tape. The worker moves on to row `resume`, so up to there every later tape
 * must be the same, unless it resumes earlier or the worker has been stopped. */
bool worker_try(struct worker *worker, const struct tape *tape, size_t resume, double timeout_s,
                struct problem *problem);

/* As in struct receiver. */
bool worker_has_ended(struct worker *worker, bool patient);

/* Waits for the trial's end. */
void worker_collect(struct worker *worker, struct run *run);

enum acceptance { INPUT_REFUSED, INPUT_ACCEPTED, ANY_INPUT_ACCEPTED };

/* Asks the game's `accepts`. The call may leave traces, so such a worker is given no trials. */
enum acceptance worker_ask(struct worker *worker, uint32_t players, uint32_t cell);

void worker_stop(struct worker *worker);

#endif
