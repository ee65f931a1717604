/* Shrinks inputs whose fault only `check` can see, with one pass of that as the judge. */
#ifndef EXPLORE_TRIM_H
#define EXPLORE_TRIM_H

#include "explore/witness.h"

/* Leaves in `rows` the fewest that it finds in `time_s` to show the bug. `last_tick` is where the
 * bug is thought to have shown. */
void trim_rows(const struct search *search, const struct bug *bug, const char *pass,
               uint64_t last_tick, double time_s, struct buffer *rows);

#endif
