/* A game that runs in this very process, with no supervisor: a runner's, or one that embeds the
 * recorder. A function that returns false has set the result's verdict. */
#ifndef RECORDER_HOST_H
#define RECORDER_HOST_H

#include "recorder/result.h"
#include "recorder/subject.h"
#include "state/table.h"

/* Set the first four members, and zero the rest. It must not move. */
struct host {
    struct result *result;
    const simctl_sim_def *def;
    simctl_match *match;
    bool has_own_loop; /* then a struct is a snapshot only with SIMCTL_FLAT */

    struct header build;
    void *state; /* the caller's to set */
    bool failed; /* a hook has called `fail` */
};

/* Either table may be NULL. The layouts may also be replaced until the match is taken. */
bool host_load(struct host *host, table_fields *state_fields, table_fields *input_fields);

/* Is the struct itself hashed or copied, so that its layout matters? */
bool host_needs_layout(const struct host *host);

bool host_copies_state(const struct host *host);
bool host_has_snapshots(const struct host *host);

/* Describes the match as it is, for a recording that is made live. */
bool host_take_own_match(struct host *host);

/* Gives the match a recording's seed, players and params, if this build can play it. */
bool host_take_match(struct host *host, const struct header *recorded);

/* Once the match has its identity. */
bool host_check_identity(struct host *host, const struct header *recorded);

/* For a hook's `fail`, or whatever else ends the game at this tick. */
void host_fail(struct host *host, uint64_t tick, const char *reason);

/* After a divergence, notes what else than the game could have caused it. */
void host_caution(const struct host *host, const struct header *recorded);

/* It takes no keyframes, since in some games saving changes the state. */
struct subject host_subject(struct host *host);

void host_free(struct host *host);

#endif
