/* Says what has changed a state between two ticks. */
#ifndef EMBED_GUARD_H
#define EMBED_GUARD_H

#include "embed/backlog.h"

enum { MOST_GUARD_NOTES = 64 };

/* Zeroed, it has told of nothing. */
struct guard {
    uint32_t count;
    uint64_t told[MOST_GUARD_NOTES]; /* a hash of each note's fields */
};

/* The imager's latest image is not that of `before`. Writes a sentence that names the fields; or
 * returns false, if these fields have been told of already. */
bool guard_tell(struct guard *guard, const struct imager *imager, const struct slot *before,
                bool is_rollback, char text[MESSAGE_SIZE]);

#endif
