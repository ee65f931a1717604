/* With two builds, each worker has a twin, which plays all of its trips again on the second. */
#ifndef EXPLORE_TWIN_H
#define EXPLORE_TWIN_H

#include "explore/post.h"
#include "run/watch.h"

/* A child's work, whose context is a struct post. */
void twin_work(void *context, struct watch *watch);

size_t relay_size(const struct header *match);

/* While neither is running. Trips that were not yet played stay. */
void relay_reset(struct relay *relay);

/* The worker's side. These wait while the twin plays, so that a seed gives one run. */
void relay_put(struct relay *relay, const struct relayed_trip *trip, const uint8_t *rows,
               uint32_t ticks);
void relay_flush(struct relay *relay);

#endif
