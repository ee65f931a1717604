#include "rays.h"

#include "walls.h"

static bool stops_ray(const struct bodies *bodies, uint32_t slot, const struct ray_filter *filter)
{
    const struct body *body = &bodies->all[slot];
    if (body->is_trigger || !(filter->layers & LAYER_BIT(body->layer))) return false;
    for (uint32_t i = 0; i < filter->except_count; i++) {
        if (handle_equal(filter->except[i], bodies_handle(bodies, slot))) return false;
    }
    return true;
}

static void find_nearer(const struct bodies *bodies, struct slots nearby, uint32_t first_slot,
                        const struct ray *ray, const struct ray_filter *filter, struct ray_hit *hit)
{
    while (slots_any(nearby)) {
        uint32_t slot = first_slot + slots_pop(&nearby);
        if (!stops_ray(bodies, slot, filter)) continue;
        int32_t distance = shape_cast(&bodies->all[slot].shape, bodies->all[slot].position, ray);
        if (distance >= hit->distance) continue;
        *hit = (struct ray_hit){distance, bodies_handle(bodies, slot)};
    }
}

struct ray_hit rays_cast(const struct bodies *bodies, const struct grid *mover_grid,
                         const struct ship *ship, const struct ray *ray,
                         const struct ray_filter *filter)
{
    struct ray_hit hit = {.distance = walls_cast(ship, ray)};

    struct vec half = vec_scale(ray->direction, fixed_min(ray->length, hit.distance) / 2);
    struct vec reach = {fixed_abs(half.x) + 2, fixed_abs(half.y) + 2}; /* 2 covers the rounding */
    struct grid_area area = grid_area_of(vec_add(ray->origin, half), reach);
    find_nearer(bodies, grid_query(&bodies->static_grid, area), FIRST_STATIC, ray, filter, &hit);
    if (mover_grid) find_nearer(bodies, grid_query(mover_grid, area), 0, ray, filter, &hit);
    return hit;
}

bool rays_can_see(const struct bodies *bodies, const struct ship *ship, struct vec from,
                  struct vec to)
{
    struct vec line = vec_sub(to, from);
    struct ray ray = {from, vec_resize(line, FIXED_ONE), vec_length(line)};
    struct ray_filter filter = {.layers = SIGHT_LAYERS};
    return rays_cast(bodies, NULL, ship, &ray, &filter).distance == RAY_MISS;
}
