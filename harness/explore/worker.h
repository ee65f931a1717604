/* The search itself: trip after trip, from the nodes that promise most. */
#ifndef EXPLORE_WORKER_H
#define EXPLORE_WORKER_H

#include "run/watch.h"

/* A child's work, whose context is a struct post. It returns with an alarm on its desk, with a
 * verdict in the watch, or because it was told to stop, ran out of ticks or wants replacing. */
void worker_work(void *context, struct watch *watch);

#endif
