#include "spawn.h"

#include "rules.h"

enum { BASE_SPREAD = 450, LEG_LENGTH = 600 };

static uint32_t add_body(struct belt *game, enum kind kind, struct placed_asteroid where,
                         uint32_t model, uint32_t arrives)
{
    struct bodies *bodies = kind == KIND_SHIP ? &game->ships.body : &game->asteroids;
    uint32_t row = entity_create(&game->entities, kind);
    put_vec(bodies->x, bodies->y, row, where.place);
    put_vec(bodies->vx, bodies->vy, row, where.velocity);
    put_vec(bodies->facing_x, bodies->facing_y, row, dice_angle(&game->dice));
    bodies->radius[row] = where.radius;
    bodies->health[row] = 1 + where.radius * game->world->scene.belt.toughness;
    bodies->model[row] = model;
    bodies->arrives[row] = arrives;
    resource_acquire(&game->models, model, game->tick);
    return row;
}

static void add_asteroid(struct belt *game, struct placed_asteroid where, uint32_t arrives)
{
    const struct scene *scene = &game->world->scene;
    uint32_t model = scene->hull_count + dice_below(&game->dice, scene->belt.shapes);
    add_body(game, KIND_ASTEROID, where, model, arrives);
}

/* Most are small, and most lie toward the middle of the belt. */
static struct placed_asteroid roll_orbit(struct belt *game)
{
    const struct scene *scene = &game->world->scene;
    struct vec outward = dice_angle(&game->dice);
    float distance = dice_between(&game->dice, scene->belt.inner, scene->belt.outer) * 0.75f;
    distance += dice_between(&game->dice, scene->belt.inner, scene->belt.outer) * 0.25f;
    float size = dice_between(&game->dice, 0, 1);
    size *= size * size * size;
    struct vec orbit = vec_scale(vec_side(outward), sqrtf(scene->planet.gravity / distance));
    return (struct placed_asteroid){.place = vec_scale(outward, distance),
                                    .velocity = vec_along(orbit, dice_angle(&game->dice), 0.05f),
                                    .radius = scene->belt.smallest +
                                              (scene->belt.largest - scene->belt.smallest) * size};
}

static void fill_belt(struct belt *game, uint32_t arrives)
{
    while (game->asteroids.table.count < game->world->scene.asteroids)
        add_asteroid(game, roll_orbit(game), arrives);
}

void spawn_missing_asteroids(struct belt *game)
{
    fill_belt(game, game->tick + WARP_TICKS);
}

/* Fragments share the model, and take their references before the whole gives up its own. */
void remove_asteroid(struct belt *game, uint32_t row, bool shatters)
{
    const struct scene *scene = &game->world->scene;
    const struct bodies *all = &game->asteroids;
    struct placed_asteroid whole = {PLACE(all, row), VELOCITY(all, row), all->radius[row]};
    struct vec apart = FACING(all, row);
    uint32_t model = all->model[row];
    float radius = whole.radius * 0.6f;
    entity_destroy(&game->entities, all->id[row]);
    for (int i = 0; i < 2 && shatters && radius >= scene->belt.smallest; i++) {
        if (all->table.count >= asteroid_limit(scene)) break;
        apart = vec_scale(apart, -1);
        struct placed_asteroid half = {vec_along(whole.place, apart, radius * 0.85f),
                                       vec_along(whole.velocity, apart, 0.2f), radius};
        add_body(game, KIND_ASTEROID, half, model, game->tick);
    }
    resource_release(&game->models, model);
}

/* Half of a fleet goes round the planet each way, weaving across the belt. */
static void plan_route(struct belt *game, uint32_t pilot, struct vec from)
{
    const struct scene *scene = &game->world->scene;
    uint32_t count = 2 + dice_below(&game->dice, MAX_WAYPOINTS - 1);
    float leg = pilot / scene->fleet_count % 2 ? LEG_LENGTH : -LEG_LENGTH;
    heap_resize(&game->heap, &game->routes[pilot], 2 * count);
    unsigned char *waypoints = heap_data(&game->heap, game->routes[pilot]);
    struct vec outward = vec_unit(from, vec(1, 0));
    while (count-- > 0) {
        float distance = dice_between(&game->dice, scene->belt.inner, scene->belt.outer);
        outward = vec_turn(outward, real_clamp(leg / distance, -0.5f, 0.5f));
        struct vec waypoint = vec_scale(outward, distance);
        memcpy(waypoints + count * sizeof waypoint, &waypoint, sizeof waypoint);
    }
}

void advance_route(struct belt *game, uint32_t pilot)
{
    uint32_t size = heap_size(&game->heap, game->routes[pilot]);
    uint32_t ship = entity_row(&game->entities, game->pilots.ship[pilot], KIND_SHIP);
    if (size > 2)
        heap_resize(&game->heap, &game->routes[pilot], size - 2);
    else
        plan_route(game, pilot, PLACE(&game->ships.body, ship));
}

static uint32_t add_ship(struct belt *game, uint32_t pilot, struct vec place, uint32_t arrives)
{
    const struct scene *scene = &game->world->scene;
    struct ships *ships = &game->ships;
    struct turrets *turrets = &game->turrets;
    uint32_t model = dice_below(&game->dice, scene->hull_count);
    const struct hull *hull = &scene->hulls[model];
    struct placed_asteroid where = {.place = place, .radius = hull->radius};
    uint32_t row = add_body(game, KIND_SHIP, where, model, arrives);
    ships->body.health[row] = hull->health;
    ships->pilot[row] = pilot;
    ships->shield[row] = hull->shield;
    game->pilots.ship[pilot] = ships->body.id[row];
    if (hull->shield > 0) events_subscribe(&game->events, HEAR_SHIELD, ships->body.id[row]);
    for (uint32_t mount = 0; mount <= hull->mount_count; mount++) {
        uint32_t turret = entity_create(&game->entities, KIND_TURRET);
        turrets->parent[turret] = ships->body.id[row];
        turrets->mount[turret] = mount;
        put_vec(turrets->aim_x, turrets->aim_y, turret, FACING(&ships->body, row));
    }
    plan_route(game, pilot, place);
    return row;
}

static struct vec near_base(struct belt *game, uint32_t pilot)
{
    const struct scene *scene = &game->world->scene;
    struct vec direction = dice_angle(&game->dice);
    struct vec place = vec_along(scene->fleets[fleet_of(scene, pilot)].base, direction,
                                 BASE_SPREAD * sqrtf(dice_between(&game->dice, 0, 1)));
    float distance = real_clamp(vec_length(place), scene->planet.radius + 100, scene_edge(scene));
    return vec_scale(vec_unit(place, vec(1, 0)), distance);
}

void replace_ship(struct belt *game, uint32_t row)
{
    struct ships *ships = &game->ships;
    entity id = ships->body.id[row];
    uint32_t pilot = ships->pilot[row];
    uint32_t is_human = ships->is_human[row];
    for (uint32_t turret = game->turrets.table.count; turret-- > 0;)
        if (game->turrets.parent[turret] == id)
            entity_destroy(&game->entities, game->turrets.id[turret]);
    events_unsubscribe(&game->events, HEAR_SHIELD, id);
    heap_resize(&game->heap, &game->grudges[pilot], 0);
    resource_release(&game->models, ships->body.model[row]);
    entity_destroy(&game->entities, id);
    row = add_ship(game, pilot, near_base(game, pilot), game->tick + WARP_TICKS);
    ships->is_human[row] = is_human;
}

void spawn_shot(struct belt *game, uint32_t pilot, struct vec place, struct vec velocity,
                uint32_t life_ticks)
{
    struct shots *shots = &game->shots;
    if (shots->table.count >= game->world->scene.shots) return;
    uint32_t row = entity_create(&game->entities, KIND_SHOT);
    put_vec(shots->x, shots->y, row, place);
    put_vec(shots->vx, shots->vy, row, velocity);
    shots->expires[row] = game->tick + life_ticks;
    shots->pilot[row] = pilot;
}

void spawn_blast(struct belt *game, enum blast_kind kind, struct vec place, float size,
                 uint32_t fleet)
{
    struct blasts *blasts = &game->blasts;
    /* The last rows are kept for what is destroyed. */
    if (blasts->table.count >= (kind < BLAST_RUBBLE ? BLAST_ROWS - 32 : BLAST_ROWS)) return;
    uint32_t row = table_add(&blasts->table);
    put_vec(blasts->x, blasts->y, row, place);
    blasts->size[row] = size;
    blasts->kind[row] = kind;
    blasts->fleet[row] = fleet;
}

void carry_turrets(struct belt *game)
{
    struct turrets *turrets = &game->turrets;
    for (uint32_t row = 0; row < turrets->table.count; row++) {
        uint32_t ship = entity_row(&game->entities, turrets->parent[row], KIND_SHIP);
        put_vec(turrets->x, turrets->y, row, turret_place(game, ship, turrets->mount[row]));
    }
}

void spawn_scene(struct belt *game)
{
    const struct scene *scene = &game->world->scene;
    assert(scene->ships > 0);
    game->dice.state = game->world->seed;
    for (uint32_t i = 0; i < scene->placed_count; i++) add_asteroid(game, scene->placed[i], 0);
    fill_belt(game, 0);
    for (uint32_t pilot = 0; pilot < scene->ships; pilot++) {
        entity_create(&game->entities, KIND_PILOT);
        /* Each fleet's first ship is at its base, and the others are all over the belt. */
        bool is_first = pilot < scene->fleet_count;
        add_ship(game, pilot, is_first ? scene->fleets[pilot].base : roll_orbit(game).place, 0);
    }
    carry_turrets(game);
    /* What the turrets have fired so far. */
    for (uint32_t i = 0; i < scene->shots; i++) {
        uint32_t pilot = i % scene->ships;
        if (scene->hulls[game->ships.body.model[pilot]].mount_count == 0) continue;
        uint32_t age = dice_below(&game->dice, SHOT_TICKS);
        struct vec velocity = vec_scale(dice_angle(&game->dice), SHOT_SPEED);
        struct vec place =
            vec_along(PLACE(&game->ships.body, pilot), velocity, (float)(int32_t)age);
        spawn_shot(game, pilot, place, velocity, SHOT_TICKS - age);
    }
    resources_update(&game->models, UINT32_MAX);
}
