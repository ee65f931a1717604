/* The cells of one group that wait to be swept. One worker's. */
#ifndef EXPLORE_AGENDA_H
#define EXPLORE_AGENDA_H

#include "explore/archive.h"

enum { AGENDA_RANKS = 64 };

/* Zeroed is empty. */
struct agenda {
    /* The numbers of the cells that this worker found, which it has snapshots of. */
    struct buffer queues[AGENDA_RANKS], by_age;
    /* What has been passed needs no other look until the group or the repertoire changes. */
    uint32_t passed[AGENDA_RANKS], passed_by_age, passed_in_archive;
    uint32_t group, move_count;
};

/* The more surprising a cell, the sooner its turn. */
void agenda_add(struct agenda *agenda, uint32_t cell, float surprise);

/* Each gives a cell of the group with moves that are still to be tried, or NULL. The oldest is one
 * from another worker or an earlier run once this worker has none of its own. */
struct cell *agenda_most_surprising(struct agenda *agenda, const struct archive *archive,
                                    uint32_t group);
struct cell *agenda_oldest(struct agenda *agenda, const struct archive *archive, uint32_t group);

void agenda_free(struct agenda *agenda);

#endif
