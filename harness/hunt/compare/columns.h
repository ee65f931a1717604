/* A pair of described states, of which one may have paths that the other never reports.
 *
 * Such a path is either a field that the other side lacks, or data that only one side's match came
 * to hold. It is taken for a field if it is there as soon as its group is, if the other side
 * ignores it, or if only this side's code holds its name. With no code at hand, another version
 * will do.
 */
#ifndef HUNT_COMPARE_COLUMNS_H
#define HUNT_COMPARE_COLUMNS_H

#include "hunt/compare/pair.h"

/* Takes side `which`'s next ENTRY_PATH. Returns false if it is malformed, or memory ran out. */
bool columns_learn(struct pair *pair, int which, const struct entry *entry);

/* Before both sides give their paths again. What was learnt stays. */
void columns_rewind(struct pair *pair);

bool columns_are_all_shared(struct pair *pair, uint64_t tick);

/* Copies both images to the scratch buffers, less each side's own fields. Returns whether the
 * copies are equal. */
bool columns_keep_shared(struct pair *pair, uint64_t tick);

/* Adds each side's own fields to the skips. */
void columns_list_own(struct pair *pair);

#endif
