/* Collision with the ship's wall tiles. */
#ifndef DERELICT_WALLS_H
#define DERELICT_WALLS_H

#include "shapes.h"
#include "ship.h"

/* The nearest place clear of walls for a shape that reaches at most half a tile, and whose middle
 * is on the floor. */
struct vec walls_push_out(const struct ship *ship, const struct shape *shape, struct vec position);

/* How far along the ray the first wall is, or RAY_MISS. */
int32_t walls_cast(const struct ship *ship, const struct ray *ray);

#endif
