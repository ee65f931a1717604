/* What came of running a game. It holds no pointers, so it can live in shared memory. */
#ifndef RECORDER_RESULT_H
#define RECORDER_RESULT_H

#include "state/diff.h"

enum { NOTES_KEPT = 16, SKIPS_KEPT = 64 };

/* Something that was not compared or checked. */
struct skip {
    char what[PATH_SIZE];
    char why[256];
};

/* Zeroed, it is a pass of nothing. */
struct result {
    struct problem problem; /* the verdict and its message */
    uint64_t ticks;         /* run to the end */
    uint64_t hash;          /* of the last state */
    bool has_tick;
    uint64_t tick; /* the first that went wrong */

    bool is_fatal_tick; /* the tick being run is the one in which the recorded game died */

    bool changed_outside_tick; /* the recorded game's guard saw that, just before `tick` */
    bool differs_in_no_field;  /* raw bytes differ, but none that this build has a value in */

    struct differences fields;
    uint64_t fields_tick; /* later than `tick` where the fields come from a keyframe */

    uint32_t note_count;
    char notes[NOTES_KEPT][MESSAGE_SIZE];
    uint32_t skip_count;
    uint64_t skip_total;
    struct skip skipped[SKIPS_KEPT];
};

/* A repeated note is kept once. */
void result_note(struct result *result, const char *format, ...) PRINTF_LIKE(2);
void result_skip(struct result *result, const char *what, const char *why);
void result_skip_once(struct result *result, const char *what, const char *why);

/* Adds the notes and skips of another that it does not have yet. */
void result_take_remarks(struct result *result, const struct result *from);

/* Sets the verdict, and the tick that it is about. */
void result_fail_at(struct result *result, enum verdict verdict, uint64_t tick, const char *format,
                    ...) PRINTF_LIKE(4);
void result_break_invariant(struct result *result, uint64_t tick, const char *broken);

/* Makes a result safe to read after a game had the chance to scribble on it. */
void result_mend(struct result *result);

#endif
