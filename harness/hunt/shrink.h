/* Cuts a failing recording down to a small one that fails the same way. */
#ifndef HUNT_SHRINK_H
#define HUNT_SHRINK_H

#include "intake/recording.h"
#include "run/child.h"

#define DEFAULT_SHRINK_S 120.0

enum shrink_form { SHRINK_RECORDING, SHRINK_TEXT_FORM, SHRINK_SCENARIO };

struct shrinking;

struct shrink_def {
    const struct kept_recording *file;
    /* As --sim takes them. With two, the failure is that they differ, or that one dies. With none,
     * the game is the recorded one. */
    const char *sims[2];
    const char *content; /* or NULL */
    double timeout_s;
    double time_s; /* for the search, between the first run and the last; 0 for the default */
    struct progress progress; /* of the first run */
    /* NULL, or called before each trial with progress.context. `after` is the size so far. */
    void (*show_search)(void *context, const struct shrinking *so_far);

    struct output *out; /* open; it is written only on success, and is the caller's to commit */
    enum shrink_form form;
};

struct shrink_size {
    uint64_t ticks;
    uint32_t players;
    /* The times that a seat's input is not what it was a tick before, starting from rest. Where
     * inputs are of variable size: commands, joins and leaves. */
    uint64_t changes;
};

/* It holds no pointers. It is too large for a small stack. */
struct shrinking {
    /* VERDICT_PASS if `out` was written. A recording that does not fail is VERDICT_UNUSABLE. */
    struct result result;
    struct run failure; /* of what was written, from its first tick in a fresh process */
    struct shrink_size before, after;
    uint64_t trials, resumed; /* of those, how many started from a snapshot past the first tick */
    bool ran_out_of_time;
    double seconds;
};

void shrink_recording(const struct shrink_def *def, struct shrinking *shrinking);

#endif
