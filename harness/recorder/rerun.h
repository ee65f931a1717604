/* A hosted game between a recording that is read and one that is written, a step at a time, so that
 * the loop may be the game's own:
 *
 *     rerun_open                then the game sets the match up
 *     rerun_start
 *     while rerun_inputs
 *         (the game ticks)
 *         rerun_ticked
 *     rerun_finish
 *
 * It runs to the recording's end, also past a divergence. The verdict is in the host's result.
 */
#ifndef RECORDER_RERUN_H
#define RECORDER_RERUN_H

#include "format/stream.h"
#include "recorder/host.h"

struct rerun_def {
    struct source in;
    struct sink out;
    uint64_t last_tick; /* UINT64_MAX for all; otherwise its state is written in full */
    bool own_layout;    /* hash anew in this build's layout, and check nothing */
    bool lean;
    uint32_t flush_ticks; /* the most that a crash may lose; 0 for whole blocks */

    /* Called for each state, or NULL. */
    void *context;
    void (*on_state)(void *context, uint64_t tick, bool is_first_mismatch);
};

/* Set the first two members, and zero the rest. It must not move. */
struct rerun {
    struct host *host;
    struct rerun_def def;

    uint64_t tick; /* the last that has begun */
    bool is_going;
    struct reader *reader;
    struct buffer content;
    struct header header;
    struct writer *writer;
    struct recorder *recorder;
};

/* Fills in the host's match. Its content stays if that is the recording's; else the recording must
 * have it embedded. */
bool rerun_open(struct rerun *rerun);

/* Once the match has its identity. */
bool rerun_check_identity(struct rerun *rerun);

/* Once the host has its state. */
void rerun_start(struct rerun *rerun);

/* NULL at the end. */
const simctl_input *rerun_inputs(struct rerun *rerun);
void rerun_ticked(struct rerun *rerun);

/* Settles the verdict, and ends what is written. It may be called at any step, and again. */
void rerun_finish(struct rerun *rerun);

/* The match's content lasts until here. */
void rerun_free(struct rerun *rerun);

#endif
