/* The files that have been met, whichever way led to their folder. */
#ifndef GATE_PLACES_H
#define GATE_PLACES_H

#include <stdbool.h>

/* Zeroed is empty. */
struct places {
    void *tree;
};

/* Notes a file, URL or ARCHIVE#NAME, and returns whether it was there already. A link to a file is
 * a file of its own, since a scenario's paths count from where it seems to be. */
bool places_is_repeat(struct places *places, const char *name);
void places_free(struct places *places);

#endif
