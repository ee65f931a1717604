/* The one place where ticks are written and checked.
 *
 * A recorder may play a recording back, write one, or both. The loop around it is always:
 *
 *     recorder_start                      after init
 *     while recorder_inputs               gives the inputs to run
 *         (the game ticks)
 *         recorder_ticked
 *     recorder_finish
 *
 * It stops by returning false or NULL, and the result says why. It does not end the recording that
 * it writes: only its caller knows how the game ended.
 */
#ifndef RECORDER_RECORDER_H
#define RECORDER_RECORDER_H

#include "format/writer.h"
#include "recorder/result.h"
#include "recorder/subject.h"

/* A recording that is being read. `next` and `unpack` are as in format/reader.h. */
struct playback {
    const struct header *header; /* NULL: there is none */
    void *context;
    const struct entry *(*next)(void *context, struct problem *problem);
    bool (*unpack)(void *context, struct problem *problem);
};

struct recorder_def {
    struct subject subject;
    struct result *result;

    struct playback in;
    bool check;      /* compare with its hashes, not just take its inputs */
    bool keep_going; /* run on past a divergence */

    struct writer *out; /* or NULL */
    bool lean;          /* no keyframes */

    /* How states are hashed: `out`'s header, or with `check`, one like `in`'s. */
    const struct header *header;
    uint64_t first_tick; /* of the live state, where nothing is played back */
    uint64_t last_tick;  /* UINT64_MAX for no limit */
};

struct imager;
struct recorder;

/* Returns NULL if this build cannot be hashed that way, or cannot take those inputs. */
struct recorder *recorder_open(const struct recorder_def *def);

bool recorder_start(struct recorder *recorder);

/* Is the tick limit reached, or has something stopped the run? */
bool recorder_is_done(const struct recorder *recorder);

/* `live` is the caller's inputs, unused in a playback. What it returns is already with the writer.
 */
const simctl_input *recorder_inputs(struct recorder *recorder, const simctl_input *live);

bool recorder_ticked(struct recorder *recorder);

/* The tick of the current state. */
uint64_t recorder_tick(const struct recorder *recorder);

/* Holds the current state's image and hash. */
const struct imager *recorder_imager(const struct recorder *recorder);

/* Writes the current state in full, so that a reader can name any field of it. */
bool recorder_write_state(struct recorder *recorder);

/* Writes the last state in full, and settles what could only be known at the end. */
void recorder_finish(struct recorder *recorder);

void recorder_free(struct recorder *recorder);

#endif
