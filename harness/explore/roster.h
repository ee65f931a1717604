/* A cell leads to the first node at which it was true, and that may well be a dead end. So each
 * landmark has a roster of the cells that were found while it held: that of "has the red key" lists
 * the places that the key has been carried to. One worker's, of what that worker found. */
#ifndef EXPLORE_ROSTER_H
#define EXPLORE_ROSTER_H

#include "explore/novelty.h"

struct rosters {
    struct buffer lists; /* of buffers of cells' numbers, oldest first */
    uint32_t *numbers;   /* by cell: one more than its roster's, or 0 */
    float *surprises;    /* by cell: how unusual the landmarks that go with it are */
    uint32_t enrolled;
    size_t room; /* for so many more entries */
};

/* The lists take up to about `memory_size` bytes. They need freeing on failure too. */
bool rosters_open(struct rosters *rosters, const struct archive *archive, size_t memory_size);
void rosters_free(struct rosters *rosters);

void rosters_enrol(struct rosters *rosters, uint32_t cell, const struct landmarks *landmarks);

/* Brings a cell's surprise up to date. */
void rosters_rate(struct rosters *rosters, uint32_t cell, const struct landmarks *landmarks);

/* The less, the more there is to hope for from a cell. */
float roster_wear(const struct rosters *rosters, const struct archive *archive,
                  const struct plan *plan, const struct cell *cell);

/* Returns `landmark` itself if that has no roster. */
struct cell *rosters_pick(const struct rosters *rosters, const struct archive *archive,
                          const struct plan *plan, struct cell *landmark, uint64_t *random);

#endif
