#include "objectives.h"

#include "marines.h"

enum {
    CORE_RADIUS = CENTITILES(50),
    CORE_REACH = CENTITILES(160),
    BREACH_REACH = CENTITILES(120),
    AIRLOCK_REACH = CENTITILES(200),
    SCIENTIST_RADIUS = CENTITILES(30),
    SCIENTIST_MASS = 4,
    SCIENTIST_SPEED = CENTITILES_PER_SECOND(430),
    SCIENTIST_THINK_PERIOD = 6,
    FOLLOW_DISTANCE = CENTITILES(120)
};

_Static_assert(MAX_CORES + MAX_SCIENTISTS < SHIP_ROOMS, "each needs a hub, as does the airlock");

static struct task add_task(struct derelict *game, enum layer layer, int32_t index,
                            struct vec position, int32_t work_ticks)
{
    struct body zone = {.position = position,
                        .shape = shape_circle(layer == LAYER_CORE ? CORE_REACH : BREACH_REACH),
                        .layer = layer,
                        .listens = LAYER_BIT(LAYER_MARINE),
                        .owner = (uint16_t)index,
                        .is_trigger = true};
    return (struct task){bodies_add(&game->bodies, zone), work_ticks};
}

static struct scientist add_scientist(struct derelict *game, const struct world *world,
                                      int32_t index, struct vec position)
{
    struct body body = {.position = position,
                        .shape = shape_circle(SCIENTIST_RADIUS),
                        .layer = LAYER_SCIENTIST,
                        .passes = LAYER_BIT(LAYER_MARINE), /* never in the way */
                        .listens = LAYER_BIT(LAYER_MARINE),
                        .owner = (uint16_t)index,
                        .mass = SCIENTIST_MASS};
    return (struct scientist){.status = SCIENTIST_HIDING,
                              .body = bodies_add(&game->bodies, body),
                              .health = world->rules.scientist_health};
}

/* Every room but the airlock's, in random order. */
static void shuffle_rooms(struct derelict *game, const struct ship *ship,
                          uint8_t rooms[SHIP_ROOMS - 1])
{
    rng_permutation(&game->rng, rooms, SHIP_ROOMS - 1);
    for (uint32_t i = 0; i < SHIP_ROOMS - 1; i++) {
        if (rooms[i] == ship->airlock_room) rooms[i] = SHIP_ROOMS - 1;
    }
}

void objectives_place(struct derelict *game, const struct world *world)
{
    const struct ship *ship = &world->ship;
    const struct rules *rules = &world->rules;
    struct body airlock = {.position = ship->rooms[ship->airlock_room].hub,
                           .shape = shape_box((struct vec){AIRLOCK_REACH, AIRLOCK_REACH}),
                           .layer = LAYER_AIRLOCK,
                           .listens = CREW_LAYERS,
                           .is_trigger = true};
    bodies_add(&game->bodies, airlock);

    uint8_t rooms[SHIP_ROOMS - 1];
    shuffle_rooms(game, ship, rooms);
    for (int32_t i = 0; i < rules->cores; i++) {
        struct body column = {.position = ship->rooms[rooms[i]].hub,
                              .shape = shape_circle(CORE_RADIUS),
                              .layer = LAYER_FURNITURE};
        bodies_add(&game->bodies, column);
        game->cores[i] = add_task(game, LAYER_CORE, i, column.position, rules->download_ticks);
    }
    for (int32_t i = 0; i < rules->scientists; i++) {
        game->scientists[i] =
            add_scientist(game, world, i, ship->rooms[rooms[rules->cores + i]].hub);
    }

    shuffle_rooms(game, ship, rooms);
    for (int32_t i = 0; i < rules->breaches; i++) {
        struct vec inset = {FIXED_ONE, FIXED_ONE};
        struct vec hole = ship_corner(&ship->rooms[rooms[i]], CORNER_BREACH, inset);
        game->breaches[i] = add_task(game, LAYER_BREACH, i, hole, rules->seal_ticks);
    }
}

/* Each marine at work adds a tick's worth. Returns true as the task is finished. */
static bool work_on(const struct derelict *game, struct task *task, const struct body *worker)
{
    if (task->work_left == 0 || !marine_is_using(game, worker)) return false;
    return --task->work_left == 0;
}

void core_touched(struct derelict *game, struct task *core, const struct body *other)
{
    if (!work_on(game, core, other)) return;
    game->round.cores_downloaded++;
    fx_add(&game->fx, FX_CORE_DOWNLOADED, position_of(game, core->body));
}

void breach_touched(struct derelict *game, struct task *breach, const struct body *other)
{
    if (!work_on(game, breach, other)) return;
    fx_add(&game->fx, FX_BREACH_SEALED, position_of(game, breach->body));
}

static void retire(struct derelict *game, struct scientist *scientist, enum scientist_status status)
{
    enum fx_kind kind = status == SCIENTIST_RESCUED ? FX_CREW_ESCAPES : FX_CREW_FALLS;
    fx_add(&game->fx, kind, position_of(game, scientist->body));
    bodies_remove(&game->bodies, scientist->body);
    *scientist = (struct scientist){.status = status};
}

void airlock_touched(struct derelict *game, const struct world *world, const struct body *other)
{
    if (game->round.outcome != OUTCOME_OPEN) return;
    if (other->layer == LAYER_SCIENTIST) {
        retire(game, &game->scientists[other->owner], SCIENTIST_RESCUED);
        game->round.scientists_rescued++;
    } else if (objectives_complete(game, world)) {
        marine_escape(game, &game->marines[other->owner]);
    }
}

void scientist_touched(struct derelict *game, struct scientist *scientist,
                       const struct marine *marine)
{
    if (scientist->status != SCIENTIST_HIDING || marine->status != MARINE_ACTIVE) return;
    scientist->status = SCIENTIST_FOLLOWING;
    scientist->leader = marine->body;
    body_of(game, scientist->body)->listens = 0;
}

void scientist_hurt(struct derelict *game, struct scientist *scientist, int32_t damage)
{
    if (scientist->status == SCIENTIST_HIDING) return;
    scientist->health -= damage;
    if (scientist->health > 0) return;
    retire(game, scientist, SCIENTIST_DEAD);
    game->round.scientists_dead++;
}

/* A scientist whose leader falls or leaves hides again, until another marine comes. */
static void follow(struct derelict *game, const struct world *world, struct scientist *scientist)
{
    struct body *body = body_of(game, scientist->body);
    const struct body *leader = bodies_find(&game->bodies, scientist->leader);
    body->velocity = (struct vec){0};
    if (!leader || game->marines[leader->owner].status != MARINE_ACTIVE) {
        scientist->status = SCIENTIST_HIDING;
        scientist->leader = (struct handle){0};
        body->listens = LAYER_BIT(LAYER_MARINE);
        return;
    }

    const struct ship *ship = &world->ship;
    bool is_home = ship_room_at(ship, body->position) == ship->airlock_room;
    if (!is_home && vec_within(body->position, leader->position, FOLLOW_DISTANCE)) return;
    struct vec goal = is_home ? ship->rooms[ship->airlock_room].hub : leader->position;
    body->velocity = routes_velocity(&world->routes, ship, body->position, goal, SCIENTIST_SPEED);
}

void objectives_update(struct derelict *game, const struct world *world)
{
    for (uint32_t i = 0; i < (uint32_t)world->rules.scientists; i++) {
        struct scientist *scientist = &game->scientists[i];
        if (scientist->status != SCIENTIST_FOLLOWING) continue;
        if (takes_turn(game, i, SCIENTIST_THINK_PERIOD)) follow(game, world, scientist);
    }
}

bool objectives_complete(const struct derelict *game, const struct world *world)
{
    const struct round *round = &game->round;
    return round->cores_downloaded == world->rules.cores &&
           round->scientists_rescued + round->scientists_dead == world->rules.scientists;
}
