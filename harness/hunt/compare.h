/* Finds where builds of a game, or recordings of a match, first differ. Each is a *side*. */
#ifndef HUNT_COMPARE_H
#define HUNT_COMPARE_H

#include "intake/recording.h"
#include "run/child.h"

enum { MOST_SIDES = 32, NO_SIDE = -1, SPANS_KEPT = 16, SAMPLES_KEPT = 36 };

enum disagreement {
    DIFFER_NOT,
    DIFFER_MATCH,  /* another game, seed, players, params, content or identity */
    DIFFER_INPUTS, /* before any state does */
    DIFFER_STATE,  /* from the same inputs */
    DIFFER_DEATH   /* the game died */
};

/* What a replay made of a recording. */
enum opinion { OPINION_NONE, OPINION_AGREES, OPINION_DIFFERS };

/* How a difference went on after its first tick. */
struct spread {
    uint64_t ticks; /* at which the states are known to differ */
    bool healed;    /* they agree at the last tick compared */
    uint64_t span_total;
    struct span {
        uint64_t first, last;
    } spans[SPANS_KEPT];
    /* At ever longer intervals. */
    uint32_t sample_count;
    struct spread_sample {
        uint64_t tick, fields;
        char patterns[PATH_SIZE]; /* the first few, with commas between */
    } samples[SAMPLES_KEPT];
};

/* It holds no pointers. It is too large for a small stack. */
struct comparison {
    /* The verdict, first bad tick, fields, notes and skips; and the death, if a build died. */
    struct run run;
    enum disagreement kind;
    /* Whose the two values of a field are. For a death, the first is the side that died. */
    uint32_t sides[2];
    /* Sides that agree at the bad tick have one number; NO_SIDE for one that lacks that tick. */
    int camps[MOST_SIDES];
    int odd_one;   /* the one side that differs from two or more that agree, or NO_SIDE */
    uint32_t seat; /* for DIFFER_INPUTS */

    uint64_t first_tick, last_tick; /* of the states that the sides share, as far as it went */
    uint64_t states;                /* how many of those could be compared */
    /* Below the bad tick. Unless it is the one just before, the first bad tick lies between them.
     */
    uint64_t agreed_tick;
    struct spread spread; /* with keep_going */

    /* Recordings only: the next state that both hold, where run.result.fields has no values. */
    struct differences later;
    uint64_t later_tick;
    enum opinion opinions[MOST_SIDES];
    bool other_builds, other_platforms; /* the two sides say that they were made by such */
};

struct compare_builds_def {
    const struct kept_recording *file; /* only its match and inputs count */
    const char *const *sims;           /* as --sim takes them */
    const char *const *names;          /* for messages; NULL to use `sims` */
    size_t count;                      /* 2 to MOST_SIDES */
    const char *content;               /* or NULL */
    double timeout_s;
    bool quiet, keep_going;
    uint64_t last_tick; /* 0 for the recording's */
    struct progress progress;
};

/* Runs each build in a child of its own, all at once. Invariants are not checked. */
void compare_builds(const struct compare_builds_def *def, struct comparison *comparison);

struct compare_recordings_def {
    const struct kept_recording *files;
    const char *const *names; /* for messages; NULL to use the files' */
    size_t count;             /* 2 to MOST_SIDES */
    bool keep_going;
    struct progress progress;

    /* With `replay`, a build is asked about a divergence, and about ticks whose hashes cannot be
     * compared. If `sim` is NULL it is the recorded game, where that can be found. */
    bool replay;
    const char *sim, *content;
    double timeout_s;
};

/* Needs no game. */
void compare_recordings(const struct compare_recordings_def *def, struct comparison *comparison);

/* "none", "match", "inputs", "state", "death". */
const char *disagreement_name(enum disagreement kind);

#endif
