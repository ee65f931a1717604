/* A stretch of a state's bytes. */
#ifndef STATE_BYTE_RANGE_H
#define STATE_BYTE_RANGE_H

#include <stddef.h>

struct byte_range {
    size_t from, to; /* `to` is the first byte after it */
};

#endif
