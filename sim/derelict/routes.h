/* The path map: from every tile, the way to every room. Finding a path in a tick is a look-up. */
#ifndef DERELICT_ROUTES_H
#define DERELICT_ROUTES_H

#include "ship.h"

struct route {
    uint8_t steps; /* tiles to walk, at most 255 */
    uint8_t side;  /* the neighbour to walk to */
};

struct routes {
    struct route to_room[SHIP_ROOMS][SHIP_TILES];
};

void routes_build(struct routes *routes, const struct ship *ship);

/* Both points must be on the floor. Doors count as open. */
struct vec routes_velocity(const struct routes *routes, const struct ship *ship, struct vec from,
                           struct vec to, int32_t speed);

/* A rough walking distance, to choose the nearest of several goals. */
int32_t routes_distance(const struct routes *routes, const struct ship *ship, struct vec from,
                        struct vec to);

#endif
