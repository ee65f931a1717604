/* The runner's job: the recorder, between a recording that is read and one that is written. */
#ifndef RUNNER_REPLAY_H
#define RUNNER_REPLAY_H

#include "format/stream.h"
#include "runner/host.h"

struct replay_def {
    struct source in;
    struct sink out;
    struct buffer *content;   /* read already if there is a path; else filled from the recording */
    const char *content_path; /* or NULL */
    uint64_t last_tick;       /* UINT64_MAX for all; otherwise its state is written in full */
    bool own_layout;          /* hash anew in this build's layout, and check nothing */
    bool lean;

    /* Called for each state, or NULL. */
    void *context;
    void (*on_state)(void *context, uint64_t tick, bool is_first_mismatch);
};

/* Runs to the recording's end, also past a divergence. The verdict is in the host's result. */
void simctl_replay(struct host *host, const struct replay_def *def);

#endif
