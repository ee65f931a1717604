/* Holds back all that is reported within an unordered group, and hands it on in a fixed order. */
#ifndef STATE_UNORDERED_H
#define STATE_UNORDERED_H

#include "base/limits.h"
#include "state/described.h"

/* Zeroed is empty. */
struct unordered {
    struct buffer nodes, bytes, ranks;
    uint32_t open[MAX_DEPTH]; /* the groups that have not been left */
    uint32_t depth;
};

/* `key` is the entry's name if it is a member of an unordered group, else NULL. */
typedef void unordered_emit(struct column *column, const char *key, uint32_t count,
                            const uint8_t *data, size_t size);

/* Adds an entry to the open group, and opens it if it is a group. Returns room for its values, or
 * NULL when out of memory. */
uint8_t *unordered_add(struct unordered *unordered, struct column *column, const char *name,
                       uint32_t count, size_t size);

/* Closes the open group. If it was the outermost, emits everything, each group before its members.
 */
void unordered_leave(struct unordered *unordered, unordered_emit *emit);

void unordered_free(struct unordered *unordered);

#endif
