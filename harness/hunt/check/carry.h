/* Takes suspects along with a snapshot. If that makes a difference go away, they caused it. Child
 * only. */
#ifndef HUNT_CHECK_CARRY_H
#define HUNT_CHECK_CARRY_H

#include "hunt/check/trial.h"

/* Copies each carried suspect, and the heap that it leads to. A block belongs to the world if that
 * leads to it, else to the instance, else to the first variable. `state` may be empty, and `world`
 * NULL. */
void carry_take(const struct trial_def *def, const void *world, struct span state,
                struct buffer *out);

/* Notes which of them have changed since, and puts back those that the conditions say. */
void carry_put(const struct trial_def *def, const struct buffer *taken);

/* Where a variable is, for this thread. It is empty if its file is not loaded. */
struct span variable_locate(const struct trial_def *def, const struct suspect *suspect);

/* A hash of their contents. */
uint64_t carry_hash(const struct buffer *taken);

/* A hash of the heap that the world leads to. */
uint64_t world_hash(const void *world);

/* Does the state lead to any heap besides the world's? */
bool state_owns_heap(const void *world, struct span state);

#endif
