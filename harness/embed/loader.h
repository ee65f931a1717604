/* Finds the driver of the simctl that has started this program. */
#ifndef EMBED_LOADER_H
#define EMBED_LOADER_H

#include "base/problem.h"
#include "embed/driver.h"

bool loader_has_driver(void);

/* Returns NULL if it cannot be loaded. It is never unloaded. */
const struct driver *loader_load_driver(struct problem *problem);

/* With SIMCTL_LINKED_DRIVER it is always this one, which the runner has. */
const struct driver *simctl_linked_driver(void);

#endif
