/* The part of a scenario that unfolds over ticks, checked as far as it can be without the game. */
#ifndef SCENARIO_SCENARIO_SCRIPT_H
#define SCENARIO_SCENARIO_SCRIPT_H

#include "base/buffer.h"
#include "base/limits.h"
#include "format/json_check.h"

struct script_input {
    uint32_t player;
    uint32_t from, to;               /* both included */
    const cJSON *set, *bytes, *text; /* exactly one is there */
};

/* From its tick on, the seat is taken or empty. */
struct seat_change {
    uint32_t player, tick;
    bool joins;
    const cJSON *item;
};

struct expectation {
    uint32_t tick;
    uint32_t order; /* in the file */
    const cJSON *fields;
};

struct script_seat {
    bool idle; /* no bot or stand-in plays it */
    bool starts_empty;
};

struct scenario_script {
    cJSON *root;                /* owns every item that the rest points to */
    struct buffer inputs;       /* of struct script_input, in the file's order */
    struct buffer changes;      /* of struct seat_change, by tick */
    struct buffer expectations; /* of struct expectation, by tick */
    struct script_seat seats[MAX_PLAYERS];
    uint32_t seats_used, last_tick;
};

/* Fills in a script that is zeroed but for its root. It needs freeing on failure too. */
bool script_read(struct scenario_script *script, const struct json_check *check);

/* Takes NULL. */
void script_free(struct scenario_script *script);

/* For qsort. */
static inline int order_of(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

#endif
