/* Everything that takes up room in the ship. */
#ifndef DERELICT_BODIES_H
#define DERELICT_BODIES_H

#include "grid.h"
#include "shapes.h"

#include <stddef.h>

/* A body's layer also says which array its owner is in. */
enum layer {
    LAYER_NONE,
    LAYER_MARINE,
    LAYER_SCIENTIST,
    LAYER_BEAST,
    LAYER_CREEP,
    LAYER_CRATE,
    LAYER_FURNITURE,
    LAYER_DOOR,
    LAYER_SENTRY,
    LAYER_DOOR_SENSOR,
    LAYER_FENCE,
    LAYER_CORE,
    LAYER_BREACH,
    LAYER_AIRLOCK
};

#define LAYER_BIT(layer) (UINT32_C(1) << (layer))
#define CREW_LAYERS (LAYER_BIT(LAYER_MARINE) | LAYER_BIT(LAYER_SCIENTIST))
#define CREATURE_LAYERS (LAYER_BIT(LAYER_BEAST) | LAYER_BIT(LAYER_CREEP))
#define SIGHT_LAYERS (LAYER_BIT(LAYER_FURNITURE) | LAYER_BIT(LAYER_DOOR))
#define OBSTACLE_LAYERS (SIGHT_LAYERS | LAYER_BIT(LAYER_CRATE) | LAYER_BIT(LAYER_SENTRY))

struct body {
    struct vec position;
    struct vec previous; /* where it was before the last solve */
    struct vec velocity; /* a tick */
    struct shape shape;  /* a moving body reaches at most half a tile */
    enum layer layer;
    uint32_t passes;  /* the layers that it goes through */
    uint32_t listens; /* the layers whose contacts it hears of */
    uint16_t owner;
    uint8_t mass;    /* 0 makes it static for life */
    bool is_trigger; /* it blocks nothing, not even shots, but still has contacts */
};

enum { FIRST_STATIC = POOL_SLOTS, MAX_BODIES = 2 * POOL_SLOTS };

/* Moving bodies fill the first half of `all`, and static ones the second. */
struct bodies {
    struct body all[MAX_BODIES];
    struct pool movers, statics;
    struct grid static_grid;
};

/* Gives the null handle if there is no room. */
struct handle bodies_add(struct bodies *bodies, struct body body);

/* Does nothing with a stale handle. */
void bodies_remove(struct bodies *bodies, struct handle handle);

/* Moves a moving body at once, unless that would put it in a wall. */
void body_place(struct body *body, const struct ship *ship, struct vec position);

static inline struct handle bodies_handle(const struct bodies *bodies, uint32_t slot)
{
    const struct pool *pool = slot < FIRST_STATIC ? &bodies->movers : &bodies->statics;
    return (struct handle){(uint16_t)slot, pool->generations[slot % POOL_SLOTS]};
}

static inline bool bodies_hold(const struct bodies *bodies, struct handle handle)
{
    if (handle.slot < FIRST_STATIC) return pool_holds(&bodies->movers, handle);
    handle.slot -= FIRST_STATIC;
    return pool_holds(&bodies->statics, handle);
}

/* For a handle that may be stale, which gives NULL. */
static inline struct body *bodies_find(struct bodies *bodies, struct handle handle)
{
    return bodies_hold(bodies, handle) ? &bodies->all[handle.slot] : NULL;
}

static inline struct grid_area body_area(const struct body *body)
{
    return grid_area_of(body->position, shape_reach(&body->shape));
}

#endif
