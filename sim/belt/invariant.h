/* What must always hold. Each returns NULL, or the rule that is broken. */
#ifndef BELT_INVARIANT_H
#define BELT_INVARIANT_H

#include "state.h"

/* Only that every id, row and number leads somewhere, so that a tick can safely run. */
const char *broken_reference(const struct belt *game);

const char *broken_rule(const struct belt *game);

#endif
