/* The edits that a search proposes. */
#ifndef HUNT_SHRINK_PASSES_H
#define HUNT_SHRINK_PASSES_H

#include "hunt/shrink/search.h"

/* Once, before any pass. Fails only for lack of memory. */
bool passes_prepare(struct search *search);

/* In the order to run them, coarse first. NULL ends it. */
extern void (*const shrink_passes[])(struct search *search);

/* The passes over the values within inputs. */
void clear_fields(struct search *search);
void simplify_presses(struct search *search);

#endif
