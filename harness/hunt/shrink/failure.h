/* What makes one failure the same as another. */
#ifndef HUNT_SHRINK_FAILURE_H
#define HUNT_SHRINK_FAILURE_H

#include "hunt/compare.h"

struct failure {
    char signature[2 * MESSAGE_SIZE]; /* "" if it did not fail */
    char hung_in[160];                /* what the hook had called, if anything */
    uint32_t side;                    /* the build that died */
    bool is_hang;
};

/* Of two builds; or with one, of the comparison's `run` alone. */
struct failure failure_of(const struct comparison *comparison, size_t builds);

bool failure_is_like(const struct failure *found, const struct failure *wanted);

#endif
