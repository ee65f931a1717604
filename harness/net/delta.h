/* A state as the runs of bytes in which it differs from an older one. Past its end, or where there
 * is none, the older one counts as zeros. */
#ifndef NET_DELTA_H
#define NET_DELTA_H

#include "net/wire.h"

/* Appends to `out`. */
void net_delta_encode(const struct buffer *base, const struct buffer *state, struct buffer *out);

/* Reads all that is left of `delta`. Returns false if it is malformed, or memory ran out. */
bool net_delta_decode(const struct buffer *base, struct cursor *delta, struct buffer *state);

#endif
