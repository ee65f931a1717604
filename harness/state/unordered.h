/* Holds back all that is reported within an unordered group, and hands it on in a fixed order. */
#ifndef STATE_UNORDERED_H
#define STATE_UNORDERED_H

#include "base/limits.h"
#include "state/member_order.h"

/* Zeroed is empty. */
struct unordered {
    struct held held;
    uint32_t node_count;
    uint32_t open[MAX_DEPTH]; /* the groups that have not been left */
    uint32_t depth;
};

/* Adds an entry to the open group, and opens it if it is a group. Returns room for its values, or
 * NULL when out of memory. */
uint8_t *unordered_add(struct unordered *unordered, struct column *column, const char *name,
                       uint32_t count);

/* Closes the open group. If it was the outermost, adds everything to its column. Returns false when
 * out of memory. */
bool unordered_leave(struct unordered *unordered);

void unordered_free(struct unordered *unordered);

#endif
