/* Asks the kernel which pages of a state have been written, by any thread or by the kernel itself.
 * It needs Linux 6.7. Child only. */
#ifndef RUN_TRACKER_H
#define RUN_TRACKER_H

#include "base/buffer.h"
#include "state/byte_range.h"

struct tracker;

/* The state must be private, anonymous memory, and no other tracker may have its pages. It costs
 * nothing until it is first asked. Returns NULL if SIMCTL_TRACK_WRITES is 0, or memory is short. */
struct tracker *tracker_new(const void *state, size_t size);

/* Fills `ranges` with struct byte_range, to cover all that was written since the last call, and
 * maybe more. Returns false if anything may have been: the first time, the first time in a fork,
 * and always where the kernel cannot tell. */
bool tracker_list_writes(void *tracker, struct buffer *ranges);

void tracker_free(struct tracker *tracker);

#endif
