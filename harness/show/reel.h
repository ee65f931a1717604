/* One build playing one film, as the viewer sees it: say which picture is wanted, and poll.
 *
 * The verdict comes from an unbroken run in the background. Pictures come from another child, which
 * seeks through snapshots; one whose state proves not to be the unbroken run's is made again
 * without them. */
#ifndef SHOW_REEL_H
#define SHOW_REEL_H

#include "show/seeker.h"

/* Zeroed, it can be closed. It must not move. */
struct reel {
    struct deck_def deck;
    struct booth booth;
    struct seeker_def seeker;
    struct survey audit, trace;

    struct request wanted;
    bool wants_before;
    struct picture picture, spare;
    struct capture before; /* an earlier state, to tell what has changed */
    uint64_t before_tick;
    bool has_before, is_stale;

    struct run run;           /* of the audit, so far */
    uint64_t last_tick;       /* the last that the game survives, as far as is known */
    char death[MESSAGE_SIZE]; /* why it goes no further, or "" */
    struct problem failure;   /* why there can be no picture at all */
};

/* The audit stops at `audit_until`, which may be UINT64_MAX. */
bool reel_open(struct reel *reel, const struct deck_def *deck, const struct metrics *metrics,
               uint64_t audit_until, struct problem *problem);

/* With `wants_before`, `before` becomes the state of the very tick before. */
void reel_want(struct reel *reel, const struct request *request, bool wants_before);

/* Waits up to `wait_s`. Returns whether there is a new picture. */
bool reel_poll(struct reel *reel, double wait_s);

/* Is the picture of the wanted tick, or of the nearest that there is? */
bool reel_has_arrived(const struct reel *reel);

/* Is all that was wanted there, or never going to be? */
bool reel_is_settled(const struct reel *reel);

/* Is the audit or the trace still running? */
bool reel_is_surveying(const struct reel *reel);

/* Starts tracing a field, or stops for "". */
void reel_trace(struct reel *reel, const char *path);

/* Ends the audit where it is. `run` is then final. */
void reel_conclude(struct reel *reel);

void reel_close(struct reel *reel);

#endif
