/* Bringing things into the belt, and taking them out. */
#ifndef BELT_SPAWN_H
#define BELT_SPAWN_H

#include "state.h"

/* Fills an empty state with a battle that is under way. */
void spawn_scene(struct belt *game);

/* Warps in asteroids until there are as many as the scene asks for. */
void spawn_missing_asteroids(struct belt *game);

/* A large one leaves fragments, if `shatters`. */
void remove_asteroid(struct belt *game, uint32_t row, bool shatters);

/* Its pilot gets a new one, which warps in at the fleet's base. */
void replace_ship(struct belt *game, uint32_t row);

/* Does nothing while as many are in flight as the scene allows. */
void spawn_shot(struct belt *game, uint32_t pilot, struct vec place, struct vec velocity,
                uint32_t life_ticks);

void spawn_blast(struct belt *game, enum blast_kind kind, struct vec place, float size,
                 uint32_t fleet);

/* Drops the pilot's next waypoint, and plans a new route when none is left. */
void advance_route(struct belt *game, uint32_t pilot);

/* Moves each turret to its mount on its ship. */
void carry_turrets(struct belt *game);

/* The most asteroids that there can be at once. */
static inline uint32_t asteroid_limit(const struct scene *scene)
{
    return scene->asteroids + scene->asteroids / 50 + scene->placed_count;
}

static inline struct vec turret_place(const struct belt *game, uint32_t ship, uint32_t mount)
{
    const struct bodies *body = &game->ships.body;
    struct vec offset =
        mount == 0 ? vec(1, 0) : game->world->scene.hulls[body->model[ship]].mounts[mount - 1];
    return vec_along(PLACE(body, ship), vec_rotate(offset, FACING(body, ship)), body->radius[ship]);
}

#endif
