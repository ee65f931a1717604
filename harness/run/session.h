/* One unbroken run of a game in a supervised child: what record, replay and dump all are. */
#ifndef RUN_SESSION_H
#define RUN_SESSION_H

#include "run/capture.h"
#include "run/child.h"

/* What it points to must outlive the session. */
struct session_def {
    const struct stage *stage;
    double timeout_s;
    bool quiet;

    /* The inputs come from one of these. A scenario has its seed, players and ticks filled in. */
    const struct scenario *scenario;
    struct recording *in;
    bool check;      /* compare with the recording's hashes */
    bool keep_going; /* past a divergence or a broken invariant */
    bool has_last_tick;
    uint64_t last_tick; /* stop here, if the recording goes on */

    /* A recording to write, or NULL. It is finished even if the game dies, but not committed. With
     * `check`, it is hashed in the form and layout of the one that is read. */
    struct output *out;
    bool lean, embed_content;

    /* A scratch output that gets the last state, for capture_receive; or NULL. */
    struct output *capture;
    bool capture_as_hashed;

    /* Where it is set, the child shows it each state, in place of checking invariants and
     * expectations. It returns whether to go on. */
    bool (*observe)(void *observer, const struct imager *imager, uint64_t tick);
    void *observer;
};

struct session {
    struct session_def def;
    void *journal;
    char commit[80];
};

/* The session must not move between these two. Wait for the child as run/child.h says. */
bool session_start(struct session *session, struct child *child, const struct session_def *def,
                   struct problem *problem);

/* Returns whether `out` now holds a whole recording. */
bool session_finish(struct session *session, struct child *child, struct run *run);

/* Start, wait and finish. */
bool session_run(const struct session_def *def, struct progress progress, struct run *run);

#endif
