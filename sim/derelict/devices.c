#include "devices.h"

#include "creatures.h"
#include "marines.h"
#include "rays.h"

enum {
    DOOR_HALF_THICKNESS = CENTITILES(25),
    DOOR_SENSOR_REACH = CENTITILES(150),
    FENCE_RADIUS = CENTITILES(8),
    FENCE_THROW = CENTITILES(80),
    FENCE_RECHARGE_TICKS = 20,
    SENTRY_RADIUS = CENTITILES(40),
    SENTRY_RANGE = CENTITILES(700),
    SENTRY_FIRE_PERIOD = 12,
    SENTRY_SEARCH_PERIOD = 2 * SENTRY_FIRE_PERIOD
};

static const struct shot_properties sentry_shot = {.weapon = WEAPON_SENTRY,
                                                   .damage = 10,
                                                   .speed = CENTITILES(70),
                                                   .range = SENTRY_RANGE + FIXED_ONE,
                                                   .layers = CREATURE_LAYERS | OBSTACLE_LAYERS};

/* Half of a rectangle that spans the corridor and reaches `along` it each way. */
static struct vec spanning(const struct corridor *corridor, int32_t along)
{
    return corridor->axis.x != 0 ? (struct vec){along, CORRIDOR_HALF_WIDTH}
                                 : (struct vec){CORRIDOR_HALF_WIDTH, along};
}

static void install_door(struct derelict *game, const struct world *world, uint16_t index)
{
    const struct corridor *corridor = &world->ship.corridors[index];
    struct body panel = {.position = corridor->gate,
                         .shape = shape_box(spanning(corridor, DOOR_HALF_THICKNESS)),
                         .layer = LAYER_DOOR,
                         .owner = index};
    struct body sensor = {.position = corridor->gate,
                          .shape = shape_box(spanning(corridor, DOOR_SENSOR_REACH)),
                          .layer = LAYER_DOOR_SENSOR,
                          .listens = CREW_LAYERS,
                          .owner = index,
                          .is_trigger = true};
    struct door *door = &game->doors[index];
    door->status = DOOR_CLOSED;
    door->health = world->rules.door_health;
    door->body = bodies_add(&game->bodies, panel);
    door->sensor = bodies_add(&game->bodies, sensor);
}

static void install_fence(struct derelict *game, const struct corridor *corridor, uint16_t index)
{
    struct body beam = {.position = corridor->gate,
                        .shape = shape_capsule(spanning(corridor, 0), FENCE_RADIUS),
                        .layer = LAYER_FENCE,
                        .listens = CREATURE_LAYERS,
                        .owner = index,
                        .is_trigger = true};
    game->fences[index].body = bodies_add(&game->bodies, beam);
}

static void install_sentry(struct derelict *game, const struct world *world,
                           const struct room *room, uint16_t index)
{
    struct vec inset = {SENTRY_RADIUS, SENTRY_RADIUS};
    struct body mount = {.position = ship_corner(room, CORNER_SENTRY, inset),
                         .shape = shape_circle(SENTRY_RADIUS),
                         .layer = LAYER_SENTRY,
                         .listens = LAYER_BIT(LAYER_MARINE),
                         .owner = index};
    game->sentries[index] =
        (struct sentry){.body = bodies_add(&game->bodies, mount),
                        .facing = vec_resize(vec_sub(room->hub, mount.position), FIXED_ONE),
                        .ammo = world->rules.sentry_ammo};
}

void devices_install(struct derelict *game, const struct world *world)
{
    const struct ship *ship = &world->ship;
    uint8_t corridors[MAX_CORRIDORS];
    rng_permutation(&game->rng, corridors, ship->corridor_count);
    for (uint32_t i = 0; i < ship->corridor_count; i++) {
        if (i < (uint32_t)world->rules.fences) {
            install_fence(game, &ship->corridors[corridors[i]], (uint16_t)i);
        } else {
            install_door(game, world, corridors[i]);
        }
    }

    uint8_t rooms[SHIP_ROOMS];
    rng_permutation(&game->rng, rooms, SHIP_ROOMS);
    for (int32_t i = 0; i < world->rules.sentries; i++) {
        install_sentry(game, world, &ship->rooms[rooms[i]], (uint16_t)i);
    }
}

/* A door lets things through once it is more than half open. */
static void slide_door(struct derelict *game, struct door *door)
{
    struct body *panel = body_of(game, door->body);
    door->slide = fixed_clamp(door->slide + (door->crew_near > 0 ? 1 : -1), 0, DOOR_SLIDE_TICKS);
    bool is_open = door->slide > DOOR_SLIDE_TICKS / 2;
    if (is_open == panel->is_trigger) return;
    panel->is_trigger = is_open;
    door->status = is_open ? DOOR_OPEN : DOOR_CLOSED;
    fx_add(&game->fx, FX_DOOR_SLIDES, panel->position);
}

void door_sensed(struct door *door, enum contact_phase phase)
{
    if (phase == CONTACT_ENTER) door->crew_near++;
    if (phase == CONTACT_EXIT) door->crew_near--;
}

void door_hurt(struct derelict *game, struct door *door, int32_t damage)
{
    door->health -= damage;
    fx_add(&game->fx, door->health > 0 ? FX_DOOR_STRUCK : FX_DOOR_BREAKS,
           position_of(game, door->body));
    if (door->health > 0) return;
    bodies_remove(&game->bodies, door->body);
    bodies_remove(&game->bodies, door->sensor);
    *door = (struct door){.status = DOOR_BROKEN};
}

/* A sentry stays on one target for as long as that lives and can be seen. */
static void run_sentry(struct derelict *game, const struct world *world, uint32_t index)
{
    struct sentry *sentry = &game->sentries[index];
    struct vec origin = position_of(game, sentry->body);
    if (handle_is_null(sentry->target) && takes_turn(game, index, SENTRY_SEARCH_PERIOD)) {
        sentry->target = creatures_nearest_seen(game, world, origin, SENTRY_RANGE);
    }
    if (!pool_holds(&game->creatures.pool, sentry->target)) {
        sentry->target = (struct handle){0};
        return;
    }
    struct vec at = position_of(game, game->creatures.all[sentry->target.slot].body);
    struct vec line = vec_sub(at, origin);
    if (vec_is_zero(line) || !vec_within(origin, at, SENTRY_RANGE) ||
        !rays_can_see(&game->bodies, &world->ship, origin, at)) {
        sentry->target = (struct handle){0};
        return;
    }
    sentry->facing = vec_resize(line, FIXED_ONE);
    sentry->ammo--;
    shots_fire(&game->shots, &sentry_shot, sentry->body, origin, sentry->facing);
    fx_add_aimed(&game->fx, FX_MUZZLE_FLASH, origin, sentry->facing);
}

void sentry_touched(struct derelict *game, const struct world *world, struct sentry *sentry,
                    const struct body *other)
{
    if (marine_is_using(game, other) && sentry->ammo < world->rules.sentry_ammo) sentry->ammo++;
}

void fence_touched(struct derelict *game, const struct world *world, struct fence *fence,
                   struct body *creature)
{
    if (game->round.tick < fence->next_zap_tick) return;
    fence->next_zap_tick = game->round.tick + FENCE_RECHARGE_TICKS;
    fx_add(&game->fx, FX_FENCE_ZAP, creature->position);

    const struct body *beam = body_of(game, fence->body);
    struct vec back = vec_sub(creature->previous, beam->position);
    back = beam->shape.half.x != 0 ? (struct vec){0, back.y} : (struct vec){back.x, 0};
    body_place(creature, &world->ship, vec_add(creature->position, vec_resize(back, FENCE_THROW)));
    creature_hurt(game, creature->owner, world->rules.fence_damage);
}

void devices_update(struct derelict *game, const struct world *world)
{
    for (uint32_t i = 0; i < world->ship.corridor_count; i++) {
        struct door *door = &game->doors[i];
        if (door->crew_near > 0 || door->slide > 0) slide_door(game, door);
    }
    for (uint32_t i = 0; i < (uint32_t)world->rules.sentries; i++) {
        bool is_ready = game->sentries[i].ammo > 0 && takes_turn(game, i, SENTRY_FIRE_PERIOD);
        if (is_ready) run_sentry(game, world, i);
    }
}
