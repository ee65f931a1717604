/* All that is built once, when the match opens, and only read from then on. */
#ifndef DERELICT_WORLD_H
#define DERELICT_WORLD_H

#include "routes.h"
#include "rules.h"
#include "ship.h"

struct world {
    struct rules rules;
    struct ship ship;
    struct routes routes;
};

#endif
