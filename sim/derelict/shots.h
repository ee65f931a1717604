/* Shots in flight. Each tick a shot sweeps a segment of its ray, so none is too fast to hit. */
#ifndef DERELICT_SHOTS_H
#define DERELICT_SHOTS_H

#include "bodies.h"

enum { MAX_PIERCE = 3 };

enum weapon { WEAPON_RIFLE, WEAPON_SCATTERGUN, WEAPON_RAILGUN, WEAPON_SENTRY };

struct shot_properties {
    enum weapon weapon;
    int32_t damage;
    int32_t speed; /* a tick */
    int32_t range;
    uint32_t layers; /* what it can hit */
    uint32_t pierce; /* how many creatures it goes through, up to MAX_PIERCE */
};

/* Shots fired with equal properties share one copy, which is never changed, and is released with
 * the last of them. */
struct shot_profile {
    struct shot_properties properties;
    uint32_t users;
};

struct shot {
    struct vec position, direction;
    int32_t range_left;
    struct handle profile;
    struct handle passed[1 + MAX_PIERCE]; /* the shooter's body, then each one pierced */
    uint32_t pierced;
};

struct shots {
    struct shot all[POOL_SLOTS];
    struct shot_profile profiles[POOL_SLOTS];
    struct pool pool, profile_pool;
};

struct shot_hit {
    const struct shot_properties *properties;
    struct handle shooter;
    struct body *body; /* NULL for a wall */
    struct vec position, direction;
};

/* It may remove the body that was hit. */
typedef void shot_handler(void *context, const struct shot_hit *hit);

/* Does nothing if the pool is full. */
void shots_fire(struct shots *shots, const struct shot_properties *properties,
                struct handle shooter, struct vec origin, struct vec direction);

/* Moves every shot one tick, and reports its hits, nearest first. */
void shots_fly(struct shots *shots, struct bodies *bodies, const struct grid *mover_grid,
               const struct ship *ship, shot_handler *handler, void *context);

#endif
