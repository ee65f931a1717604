/* From a recording and one or two builds to the first bad tick, its fields, and the stores to them.
 */
#ifndef HUNT_BISECT_H
#define HUNT_BISECT_H

#include "hunt/bisect/blame.h"
#include "hunt/compare.h"

struct bisect_def {
    const struct kept_recording *file;
    /* As --sim takes them. Without the first, the second is held against the recording's hashes,
     * and may itself be NULL for the recorded game. */
    const char *sims[2];
    const char *names[2];
    const char *content; /* or NULL */
    double timeout_s;
    bool quiet;
    struct progress progress;
};

/* Zeroed is empty. It must not move, and is too large for a small stack. */
struct bisection {
    struct comparison comparison; /* its `run` is the outcome */
    struct stage stages[2];
    struct trace_def defs[2];
    struct trace traces[2];
    struct suspect suspect;
};

/* Finds the tick and the fields. */
void bisect_compare(const struct bisect_def *def, struct comparison *comparison);

/* Given its comparison, finds the stores. What `def` points to must outlive the bisection. */
void bisect_trace(const struct bisect_def *def, struct bisection *bisection);

void bisection_free(struct bisection *bisection);

#endif
