/* A match to play: who sits where, what they press, and what should come of it. */
#ifndef SCENARIO_SCENARIO_H
#define SCENARIO_SCENARIO_H

#include "base/problem.h"

#include <stdint.h>

struct scenario_script;

/* Owns its strings. Zeroed, it is a scenario that says nothing. */
struct scenario {
    char *file;    /* for messages */
    char *sim;     /* as --sim takes it, with a path made relative to the file; or NULL */
    char *content; /* a path, or NULL */
    char *params;  /* a JSON object, or NULL */
    uint64_t seed;
    bool has_seed;
    uint32_t players;               /* 0 if not given */
    uint64_t ticks;                 /* 0 if not given */
    struct scenario_script *script; /* inputs, bots, joins, leaves, expectations; or NULL */
};

/* Those at the top of the file, and then NULL. */
extern const char *const scenario_keys[];

/* A fault in the file is VERDICT_UNUSABLE. On failure nothing needs freeing. */
bool scenario_read(struct scenario *scenario, const char *path, struct problem *problem);

/* Sets one param from KEY=VALUE. A value that is not JSON is a string. */
bool scenario_set_param(struct scenario *scenario, const char *assignment, struct problem *problem);

/* The seats and the ticks that its script mentions: the least that a match needs. */
uint32_t scenario_seats_used(const struct scenario *scenario);
uint64_t scenario_last_tick(const struct scenario *scenario);

/* Its `ticks`, or where it gives none, a minute or as long as its script. */
uint64_t scenario_length(const struct scenario *scenario);

void scenario_free(struct scenario *scenario);

#endif
