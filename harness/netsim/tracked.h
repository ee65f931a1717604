/* The fields that a player sees move, in which a snapshot client's corrections are measured. Child
 * only; failure is as in run/game.h. */
#ifndef NETSIM_TRACKED_H
#define NETSIM_TRACKED_H

#include "run/instance.h"

/* Zeroed, it tracks nothing. */
struct tracker {
    struct instance *instance;
    const char *patterns; /* NULL for the coordinates */
    uint32_t value_count; /* that tracker_read writes */
    uint32_t most_found;  /* fields, in any one state */
    struct buffer spots;

    /* A described state's fields come and go, so each is given a slot for as long as it lasts. */
    struct tracked_slot *slots;
    uint64_t reads;
    uint64_t matched; /* a bit for each pattern that has named something */
    struct problem miss;
};

bool tracker_open(struct tracker *tracker, struct instance *instance, const char *patterns);

/* A field has the same place in two reads in a row. A place with no field gets NaN. */
void tracker_read(struct tracker *tracker, double *values);

/* Lists a pattern that never named anything as skipped. */
void tracker_close(struct tracker *tracker);

#endif
