/* Decides which of the stores to the fields that differ is most likely at fault. */
#ifndef HUNT_BISECT_BLAME_H
#define HUNT_BISECT_BLAME_H

#include "hunt/bisect/trace.h"

struct suspect {
    int side;
    const struct write *write; /* NULL if there is none */
    const struct write *rival; /* with BLAME_VALUE, the other build's store */
};

/* These mark, for each field, the store at which it goes wrong, and return the one that ran first.
 * Where the evidence is even, the second build is the one at fault. */
struct suspect blame_builds(struct trace traces[2]);

/* For one build, whose side is 1. The fields' first values are the right ones. */
struct suspect blame_build(struct trace *trace, const struct differences *fields);

#endif
