#include "invariant.h"

#include "models.h"
#include "rules.h"
#include "spawn.h"

static bool all_below(const uint32_t *values, uint32_t count, uint32_t limit)
{
    for (uint32_t i = 0; i < count; i++)
        if (values[i] >= limit) return false;
    return true;
}

static const char *broken_models(const struct belt *game)
{
    const struct scene *scene = &game->world->scene;
    const struct bodies *tables[] = {&game->asteroids, &game->ships.body};
    const uint32_t limits[] = {model_count(scene), scene->hull_count};
    uint32_t users[MAX_RESOURCES] = {0};
    for (size_t i = 0; i < 2; i++) {
        for (uint32_t row = 0; row < tables[i]->table.count; row++) {
            uint32_t model = tables[i]->model[row];
            if (model >= limits[i]) return "a body has a model that does not exist";
            if (tables[i]->arrives[row] <= game->tick && !resource_get(&game->models, model))
                return "a body has arrived before its model";
            users[model]++;
        }
    }
    if (memcmp(users, game->models.users, limits[0] * sizeof *users) != 0)
        return "a model's count of users is wrong";
    return NULL;
}

static const char *broken_crews(const struct belt *game)
{
    const struct scene *scene = &game->world->scene;
    const struct ships *ships = &game->ships;
    const struct turrets *turrets = &game->turrets;
    if (game->pilots.table.count != scene->ships || ships->body.table.count != scene->ships)
        return "the count of ships or pilots is not the scene's";
    uint32_t mounts[MAX_SHIPS] = {0};
    for (uint32_t row = 0; row < turrets->table.count; row++) {
        uint32_t ship = entity_row(&game->entities, turrets->parent[row], KIND_SHIP);
        if (ship == NO_ROW) return "a turret has outlived its ship";
        if (turrets->mount[row] > MAX_MOUNTS || mounts[ship] & 1U << turrets->mount[row])
            return "a turret has no mount of its own";
        mounts[ship] |= 1U << turrets->mount[row];
    }
    for (uint32_t pilot = 0; pilot < scene->ships; pilot++) {
        uint32_t ship = entity_row(&game->entities, game->pilots.ship[pilot], KIND_SHIP);
        if (ship == NO_ROW || ships->pilot[ship] != pilot) return "a pilot has lost its ship";
        if (mounts[ship] != (2U << scene->hulls[ships->body.model[ship]].mount_count) - 1)
            return "a ship's turrets are not those of its hull";
        uint32_t route = heap_size(&game->heap, game->routes[pilot]);
        if (route == 0 || route % 2) return "a pilot has no route";
        if (!all_below(heap_data(&game->heap, game->grudges[pilot]),
                       heap_size(&game->heap, game->grudges[pilot]), scene->ships))
            return "a pilot bears a grudge against nobody";
    }
    return NULL;
}

/* Exactly the ships with a shield or a player are subscribed as such, once each. */
static const char *broken_subscriptions(const struct belt *game)
{
    const struct events *events = &game->events;
    uint32_t shields[MAX_SHIPS] = {0};
    uint32_t helms[MAX_SHIPS] = {0};
    for (uint32_t i = 0; i < events->count; i++) {
        bool is_shield = events->handler[i] == HEAR_SHIELD;
        if (!is_shield && events->handler[i] != HEAR_HELM) continue;
        uint32_t row =
            entity_row(&game->entities, events->subject[i], is_shield ? KIND_SHIP : KIND_PILOT);
        if (row == NO_ROW) return "a subscription has outlived its subject";
        (is_shield ? shields : helms)[row]++;
    }
    for (uint32_t row = 0; row < game->ships.body.table.count; row++)
        if (shields[row] != (game->ships.shield[row] > 0) ||
            helms[game->ships.pilot[row]] != game->ships.is_human[row])
            return "a ship's subscriptions do not match its shield and its player";
    return NULL;
}

const char *broken_reference(const struct belt *game)
{
    if (!entities_are_sound(&game->entities)) return "the entities and their tables disagree";
    if (!all_below(game->shots.pilot, game->shots.table.count, game->world->scene.ships))
        return "a shot has no pilot";
    if (!all_below(game->blasts.kind, game->blasts.table.count, BLAST_KINDS))
        return "a blast is of no kind";
    const char *broken = broken_models(game);
    if (!broken) broken = broken_crews(game);
    return broken ? broken : broken_subscriptions(game);
}

/* Each test is written so that a NaN fails it. */
static bool is_within(struct vec value, float limit)
{
    return vec_dot(value, value) <= limit * limit;
}

static const char *broken_bodies(const struct belt *game, const struct bodies *bodies)
{
    float reach = 2 * scene_edge(&game->world->scene);
    for (uint32_t row = 0; row < bodies->table.count; row++) {
        if (!is_within(PLACE(bodies, row), reach)) return "a body is far outside the belt";
        if (!is_within(VELOCITY(bodies, row), SPEED_LIMIT + 1)) return "a body is too fast";
        if (!(fabsf(vec_dot(FACING(bodies, row), FACING(bodies, row)) - 1) < 0.01f))
            return "a body's facing is not a unit vector";
        if (!(bodies->health[row] > 0)) return "a body with no health is still there";
    }
    return NULL;
}

static const char *broken_counts(const struct belt *game)
{
    const struct scene *scene = &game->world->scene;
    uint32_t asteroids = game->asteroids.table.count;
    if (asteroids < scene->asteroids || asteroids > asteroid_limit(scene))
        return "the count of asteroids is not the scene's";
    if (game->shots.table.count > scene->shots) return "too many shots are in flight";
    for (uint32_t row = 0; row < game->shots.table.count; row++)
        if (game->shots.expires[row] - game->tick - 1 >= SHOT_TICKS)
            return "a shot has outlived its time";
    int64_t unclaimed = 0;
    uint32_t words = 0;
    for (uint32_t pilot = 0; pilot < scene->ships; pilot++) {
        unclaimed += (int64_t)game->pilots.deaths[pilot] - game->pilots.kills[pilot];
        uint32_t grudges = heap_size(&game->heap, game->grudges[pilot]);
        words += heap_size(&game->heap, game->routes[pilot]) + HEAP_HEADER_WORDS;
        words += grudges > 0 ? grudges + HEAP_HEADER_WORDS : 0;
    }
    if (unclaimed < 0) return "there are more kills than deaths";
    return words == game->heap.live ? NULL : "the heap holds a block that nothing leads to";
}

const char *broken_rule(const struct belt *game)
{
    const char *broken = broken_reference(game);
    if (!broken) broken = broken_counts(game);
    if (!broken) broken = broken_bodies(game, &game->asteroids);
    if (!broken) broken = broken_bodies(game, &game->ships.body);
    const struct turrets *turrets = &game->turrets;
    for (uint32_t row = 0; !broken && row < turrets->table.count; row++) {
        uint32_t ship = entity_row(&game->entities, turrets->parent[row], KIND_SHIP);
        if (!is_within(vec_sub(PLACE(turrets, row), turret_place(game, ship, turrets->mount[row])),
                       0))
            broken = "a turret has come off its mount";
    }
    return broken;
}
