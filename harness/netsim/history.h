/* The peers' logs, read back: for each stay, the whole line of inputs that led through it. */
#ifndef NETSIM_HISTORY_H
#define NETSIM_HISTORY_H

#include "netsim/arena.h"
#include "run/scroll.h"

/* The entry that was asked for last, since the next is mostly the one after it. */
struct bookmark {
    size_t index, offset;
};

struct history {
    uint32_t seat;
    const struct stay *stay;
    const struct scroll *log;
    struct bookmark *bookmark;
    size_t count;
    uint64_t first, last; /* positions */
    bool has_inputs;      /* it is not a snapshot client's */
    bool has_root;        /* it can be followed back to state 0 */
    const struct history *sponsor;
};

struct histories {
    struct history *items; /* those with inputs first, and of those the longest */
    size_t count;
    struct scroll logs[PEERS];
    struct bookmark bookmarks[PEERS * MOST_STAYS];
};

/* A log that skips or repeats a tick is a finding. They need freeing on failure too. */
bool histories_read(struct histories *histories, const struct arena *arena,
                    struct problem *problem);
void histories_free(struct histories *histories);

/* One of this stay's own. It is quick to ask for them in order. */
const struct log_entry *history_entry(const struct history *history, size_t index);

/* The entry with the inputs that made a state, from this stay or those that it came from. */
const struct log_entry *history_inputs(const struct history *history, uint64_t position);

/* The first position up to both ends whose inputs differ, or 0. */
uint64_t histories_fork(const struct history *a, const struct history *b);

/* Points `inputs` at an entry's bytes, which are not aligned. An absent seat's data is NULL. */
void entry_inputs(const struct log_entry *entry, uint32_t players, simctl_input *inputs);

#endif
