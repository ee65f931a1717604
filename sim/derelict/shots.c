#include "shots.h"

#include "rays.h"

#include <string.h>

/* There are as many profiles as shots, so a shot with a slot always gets one. */
static struct handle share_profile(struct shots *shots, const struct shot_properties *properties)
{
    for (struct slots left = shots->profile_pool.live; slots_any(left);) {
        uint32_t slot = slots_pop(&left);
        struct shot_profile *profile = &shots->profiles[slot];
        if (memcmp(&profile->properties, properties, sizeof *properties) != 0) continue;
        profile->users++;
        return pool_handle(&shots->profile_pool, slot);
    }
    struct handle handle = pool_take(&shots->profile_pool);
    shots->profiles[handle.slot] = (struct shot_profile){*properties, 1};
    return handle;
}

void shots_fire(struct shots *shots, const struct shot_properties *properties,
                struct handle shooter, struct vec origin, struct vec direction)
{
    struct handle handle = pool_take(&shots->pool);
    if (handle_is_null(handle)) return;
    shots->all[handle.slot] = (struct shot){.position = origin,
                                            .direction = direction,
                                            .range_left = properties->range,
                                            .profile = share_profile(shots, properties),
                                            .passed = {shooter}};
}

static void end_shot(struct shots *shots, uint32_t slot)
{
    uint32_t profile = shots->all[slot].profile.slot;
    if (--shots->profiles[profile].users == 0) {
        shots->profiles[profile] = (struct shot_profile){0};
        pool_release(&shots->profile_pool, profile);
    }
    shots->all[slot] = (struct shot){0};
    pool_release(&shots->pool, slot);
}

void shots_fly(struct shots *shots, struct bodies *bodies, const struct grid *mover_grid,
               const struct ship *ship, shot_handler *handler, void *context)
{
    for (struct slots left = shots->pool.live; slots_any(left);) {
        uint32_t slot = slots_pop(&left);
        struct shot *shot = &shots->all[slot];
        const struct shot_properties *properties = &shots->profiles[shot->profile.slot].properties;
        int32_t length = fixed_min(properties->speed, shot->range_left);
        struct ray ray = {shot->position, shot->direction, length};

        bool stopped = false;
        while (!stopped) {
            struct ray_filter filter = {properties->layers, shot->passed, 1 + shot->pierced};
            struct ray_hit nearest = rays_cast(bodies, mover_grid, ship, &ray, &filter);
            if (nearest.distance == RAY_MISS) break;

            struct shot_hit hit = {properties, shot->passed[0], bodies_find(bodies, nearest.body),
                                   ray_point(&ray, nearest.distance), shot->direction};
            bool is_creature = hit.body && (LAYER_BIT(hit.body->layer) & CREATURE_LAYERS);
            stopped = !is_creature || shot->pierced == properties->pierce;
            if (!stopped) shot->passed[++shot->pierced] = nearest.body;
            handler(context, &hit);
        }

        shot->position = ray_point(&ray, length);
        shot->range_left -= length;
        if (stopped || shot->range_left == 0) end_shot(shots, slot);
    }
}
