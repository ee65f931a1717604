/* The game that the runner is linked with, and its one match. A function that returns false has set
 * the result's verdict. */
#ifndef RUNNER_HOST_H
#define RUNNER_HOST_H

#include "recorder/result.h"
#include "recorder/subject.h"

/* Set the result, and zero the rest. It must not move. */
struct host {
    simctl_match match; /* first, so that `fail` can find the rest */
    struct result *result;
    const simctl_sim_def *def;
    struct header build; /* the layouts are the caller's to fill in, before simctl_host_open */
    void *state, *block;
    bool is_opening, is_open, has_state, failed;
};

bool simctl_host_load(struct host *host);

/* Is the struct itself hashed or copied, so that its layout matters? */
bool simctl_host_needs_layout(const struct host *host);

/* Opens the match that a recording is of, and runs init. The content must outlive the match. */
bool simctl_host_open(struct host *host, const struct header *recorded,
                      const struct buffer *content, const char *content_path);

/* After a divergence, notes what else than the game could have caused it. */
void simctl_host_caution(const struct host *host, const struct header *recorded);

struct subject simctl_host_subject(struct host *host);
void simctl_host_close(struct host *host);

#endif
