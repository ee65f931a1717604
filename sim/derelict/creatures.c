#include "creatures.h"

#include "marines.h"
#include "rays.h"

enum {
    THINK_PERIOD = 12,
    BITE_TICKS = 30,
    CREEP_SPAWN_TICKS = 20,
    CREEP_SENSE_RANGE = CENTITILES(450),
    ROAM_REACH = CENTITILES(300), /* from a hub; every room is larger */
    ARRIVAL_RANGE = CENTITILES(150),
    RESTLESS_ODDS = 64, /* one thought in so many drops a destination that was not reached */
    STANDARD_SQUAD = 4  /* the number of marines for which beast_spawn_ticks holds exactly */
};

struct breed {
    enum layer layer;
    int32_t radius;
    uint8_t mass;
    int32_t roam_speed, hunt_speed;
    uint32_t passes, attacks;
};

static const struct breed breeds[] = {
    [CREATURE_BEAST] = {.layer = LAYER_BEAST,
                        .radius = CENTITILES(42),
                        .mass = 14,
                        .roam_speed = CENTITILES_PER_SECOND(200),
                        .hunt_speed = CENTITILES_PER_SECOND(380),
                        .attacks = CREW_LAYERS | LAYER_BIT(LAYER_DOOR)},
    [CREATURE_CREEP] = {.layer = LAYER_CREEP,
                        .radius = CENTITILES(20),
                        .mass = 1,
                        .roam_speed = CENTITILES_PER_SECOND(160),
                        .hunt_speed = CENTITILES_PER_SECOND(460),
                        .passes = LAYER_BIT(LAYER_DOOR), /* it fits underneath */
                        .attacks = CREW_LAYERS},
};

static struct vec random_spot(struct derelict *game, const struct world *world)
{
    struct vec hub = world->ship.rooms[rng_below(&game->rng, SHIP_ROOMS)].hub;
    return vec_add(hub, rng_offset(&game->rng, ROAM_REACH));
}

struct handle creature_spawn(struct derelict *game, const struct world *world,
                             enum creature_kind kind, struct vec position)
{
    const struct rules *rules = &world->rules;
    struct creatures *creatures = &game->creatures;
    bool is_beast = kind == CREATURE_BEAST;
    int32_t *count = is_beast ? &creatures->beasts : &creatures->creeps;
    if (*count >= (is_beast ? rules->max_beasts : rules->creeps)) return (struct handle){0};
    ++*count;

    const struct breed *breed = &breeds[kind];
    struct handle handle = pool_take(&creatures->pool);
    struct body body = {.position = position,
                        .shape = shape_circle(breed->radius),
                        .layer = breed->layer,
                        .passes = breed->passes,
                        .listens = breed->attacks,
                        .owner = handle.slot,
                        .mass = breed->mass};
    creatures->all[handle.slot] =
        (struct creature){.kind = kind,
                          .body = bodies_add(&game->bodies, body),
                          .health = is_beast ? rules->beast_health : rules->creep_health,
                          .destination = position};
    fx_add(&game->fx, FX_CREATURE_EMERGES, position);
    return handle;
}

/* Creeps drop from the vents, but not at the airlock, and not where a marine would see it. */
static void try_spawning_creep(struct derelict *game, const struct world *world)
{
    struct vec spot = random_spot(game, world);
    uint32_t room = ship_room_at(&world->ship, spot);
    if (room == world->ship.airlock_room) return;
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        struct handle body = game->marines[seat].body;
        if (handle_is_null(body)) continue;
        if (ship_room_at(&world->ship, position_of(game, body)) == room) return;
    }
    creature_spawn(game, world, CREATURE_CREEP, spot);
}

void creatures_populate(struct derelict *game, const struct world *world)
{
    while (game->creatures.creeps < world->rules.creeps) try_spawning_creep(game, world);
}

/* Breaches take turns, and a larger squad draws beasts faster. */
static void spawn_beasts(struct derelict *game, const struct world *world)
{
    const struct rules *rules = &world->rules;
    if (rules->breaches == 0 || game->round.tick < game->creatures.next_beast_tick) return;

    int32_t squad = fixed_max(1, MAX_MARINES - (int32_t)marines_count(game, MARINE_ABSENT));
    int32_t wait_ticks = rules->beast_spawn_ticks * STANDARD_SQUAD / (squad * rules->breaches);
    game->creatures.next_beast_tick = game->round.tick + wait_ticks;

    const struct task *breach = &game->breaches[game->creatures.next_breach];
    game->creatures.next_breach = (game->creatures.next_breach + 1) % rules->breaches;
    if (breach->work_left == 0) return;
    creature_spawn(game, world, CREATURE_BEAST, position_of(game, breach->body));
}

/* Where the marines who are standing are. */
struct prey {
    struct vec positions[MAX_MARINES];
    uint32_t count;
};

/* A beast smells a marine anywhere in the ship; a creep only close by, in its own room. */
static const struct vec *choose_prey(const struct world *world, const struct prey *prey,
                                     enum creature_kind kind, struct vec from)
{
    const struct ship *ship = &world->ship;
    const struct vec *chosen = NULL;
    int32_t shortest = INT32_MAX;
    for (uint32_t i = 0; i < prey->count; i++) {
        struct vec at = prey->positions[i];
        bool senses =
            kind == CREATURE_BEAST || (vec_within(from, at, CREEP_SENSE_RANGE) &&
                                       ship_room_at(ship, from) == ship_room_at(ship, at));
        int32_t distance = senses ? routes_distance(&world->routes, ship, from, at) : INT32_MAX;
        if (distance >= shortest) continue;
        shortest = distance;
        chosen = &prey->positions[i];
    }
    return chosen;
}

static void think(struct derelict *game, const struct world *world, const struct prey *prey,
                  struct creature *creature)
{
    const struct breed *breed = &breeds[creature->kind];
    struct body *body = body_of(game, creature->body);
    const struct vec *goal = choose_prey(world, prey, creature->kind, body->position);
    int32_t speed = breed->hunt_speed;
    if (!goal) {
        bool arrived = vec_within(body->position, creature->destination, ARRIVAL_RANGE);
        if (arrived || rng_below(&game->rng, RESTLESS_ODDS) == 0) {
            creature->destination = random_spot(game, world);
        }
        goal = &creature->destination;
        speed = breed->roam_speed;
    }
    /* Weaving keeps a pack from walking in single file, and works a creature round obstacles. */
    struct vec ahead = routes_velocity(&world->routes, &world->ship, body->position, *goal, speed);
    int32_t weave = rng_between(&game->rng, -FIXED_ONE / 3, FIXED_ONE / 3);
    body->velocity = vec_add(ahead, vec_scale(vec_turn(ahead), weave));
}

void creatures_update(struct derelict *game, const struct world *world)
{
    spawn_beasts(game, world);
    if (takes_turn(game, 0, CREEP_SPAWN_TICKS)) try_spawning_creep(game, world);

    struct prey prey = {0};
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        const struct marine *marine = &game->marines[seat];
        if (marine->status != MARINE_ACTIVE) continue;
        prey.positions[prey.count++] = position_of(game, marine->body);
    }
    uint32_t first = (uint32_t)game->round.tick % THINK_PERIOD;
    for (uint32_t slot = first; slot < MAX_BEASTS + MAX_CREEPS; slot += THINK_PERIOD) {
        struct creature *creature = &game->creatures.all[slot];
        if (creature->kind != CREATURE_NONE) think(game, world, &prey, creature);
    }
}

bool creature_hurt(struct derelict *game, uint32_t slot, int32_t damage)
{
    struct creatures *creatures = &game->creatures;
    struct creature *creature = &creatures->all[slot];
    creature->health -= damage;
    if (creature->health > 0) return false;

    fx_add(&game->fx, FX_CREATURE_DIES, position_of(game, creature->body));
    if (creature->kind == CREATURE_BEAST) {
        creatures->beasts--;
    } else {
        creatures->creeps--;
    }
    bodies_remove(&game->bodies, creature->body);
    pool_release(&creatures->pool, slot);
    *creature = (struct creature){0};
    return true;
}

int32_t creature_bite(struct derelict *game, const struct world *world, uint32_t slot)
{
    struct creature *creature = &game->creatures.all[slot];
    if (game->round.tick < creature->next_bite_tick) return 0;
    creature->next_bite_tick = game->round.tick + BITE_TICKS;
    fx_add(&game->fx, FX_BITE, position_of(game, creature->body));
    return creature->kind == CREATURE_BEAST ? world->rules.beast_damage : world->rules.creep_damage;
}

struct handle creatures_nearest_seen(const struct derelict *game, const struct world *world,
                                     struct vec from, int32_t range)
{
    struct handle nearest = {0};
    int64_t nearest_square = (int64_t)range * range;
    for (struct slots left = game->creatures.pool.live; slots_any(left);) {
        uint32_t slot = slots_pop(&left);
        struct vec at = position_of(game, game->creatures.all[slot].body);
        struct vec line = vec_sub(at, from);
        if (vec_dot(line, line) >= nearest_square) continue;
        if (!rays_can_see(&game->bodies, &world->ship, from, at)) continue;
        nearest_square = vec_dot(line, line);
        nearest = pool_handle(&game->creatures.pool, slot);
    }
    return nearest;
}
