/* Rays against the whole scene: walls and solid bodies. */
#ifndef DERELICT_RAYS_H
#define DERELICT_RAYS_H

#include "bodies.h"

struct ray_filter {
    uint32_t layers;             /* the layers that stop the ray */
    const struct handle *except; /* bodies that do not */
    uint32_t except_count;
};

struct ray_hit {
    int32_t distance;   /* or RAY_MISS */
    struct handle body; /* null for a wall */
};

/* Finds the nearest solid thing. Without a `mover_grid`, it looks at static bodies only. */
struct ray_hit rays_cast(const struct bodies *bodies, const struct grid *mover_grid,
                         const struct ship *ship, const struct ray *ray,
                         const struct ray_filter *filter);

/* Is the line free of walls, closed doors and furniture? */
bool rays_can_see(const struct bodies *bodies, const struct ship *ship, struct vec from,
                  struct vec to);

#endif
