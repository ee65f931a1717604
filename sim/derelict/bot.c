#include "bot.h"

#include "creatures.h"

enum {
    REACTION_TICKS = 11, /* it holds its input this long, as a person does */
    SIGHT_RANGE = CENTITILES(800),
    DANGER_RANGE = CENTITILES(350), /* nearer than this, a creature comes before work */
    RETREAT_RANGE = CENTITILES(180),
    WORK_RANGE = CENTITILES(140),
    TOUCH_RANGE = CENTITILES(50),
    DETOUR_DISTANCE = CENTITILES(500),  /* how far it goes to seal a breach */
    RESCUE_DISTANCE = CENTITILES(2500), /* and to revive a marine */
    AIM_STEPS = 9,
    STUCK_SPEED = CENTITILES_PER_SECOND(100)
};

struct errand {
    struct vec position;
    int32_t reach; /* how near it must get */
    bool needs_use;
    int32_t distance;
};

struct outlook {
    const struct derelict *game;
    const struct world *world;
    struct vec position;
    struct errand errand; /* the best so far */
};

/* Takes the errand on if it is within `limit`, and nearer than the best so far. */
static void consider(struct outlook *outlook, struct handle body, int32_t reach, bool needs_use,
                     int32_t limit)
{
    const struct world *world = outlook->world;
    struct vec at = position_of(outlook->game, body);
    int32_t distance = routes_distance(&world->routes, &world->ship, outlook->position, at);
    if (distance >= fixed_min(limit, outlook->errand.distance)) return;
    outlook->errand = (struct errand){at, reach, needs_use, distance};
}

/* A fallen friend comes first, then the nearest work, and when none is left, the airlock. */
static struct errand choose_errand(const struct derelict *game, const struct world *world,
                                   struct vec position)
{
    struct vec airlock = world->ship.rooms[world->ship.airlock_room].hub;
    struct outlook outlook = {game, world, position, {airlock, WORK_RANGE, false, INT32_MAX}};
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        if (game->marines[seat].status != MARINE_DOWN) continue;
        consider(&outlook, game->marines[seat].body, TOUCH_RANGE, true, RESCUE_DISTANCE);
    }
    if (outlook.errand.needs_use) return outlook.errand;

    for (int32_t i = 0; i < world->rules.breaches; i++) {
        if (game->breaches[i].work_left == 0) continue;
        consider(&outlook, game->breaches[i].body, WORK_RANGE, true, DETOUR_DISTANCE);
    }
    for (int32_t i = 0; i < world->rules.cores; i++) {
        if (game->cores[i].work_left == 0) continue;
        consider(&outlook, game->cores[i].body, WORK_RANGE, true, INT32_MAX);
    }
    for (int32_t i = 0; i < world->rules.scientists; i++) {
        if (game->scientists[i].status != SCIENTIST_HIDING) continue;
        consider(&outlook, game->scientists[i].body, 0, false, INT32_MAX);
    }
    return outlook.errand;
}

/* One axis of a direction, on a stick with so many steps from the middle to the rim. */
static int8_t stick_axis(int32_t component, int32_t steps)
{
    int32_t step = (fixed_abs(component) * steps + FIXED_ONE * 3 / 5) / FIXED_ONE;
    return (int8_t)((component < 0 ? -step : step) * (STICK_MAX / steps));
}

/* It walks in eight directions, as on a keyboard. */
static void walk(struct derelict_input *input, struct vec direction)
{
    input->move_x = stick_axis(direction.x, 1);
    input->move_y = stick_axis(direction.y, 1);
}

static struct vec way_to(const struct world *world, const struct body *body, struct vec goal,
                         uint64_t random)
{
    struct vec way = routes_velocity(&world->routes, &world->ship, body->position, goal, FIXED_ONE);
    bool is_stuck =
        !vec_is_zero(body->velocity) && vec_within(body->position, body->previous, STUCK_SPEED);
    if (!is_stuck) return way;
    return vec_scale(vec_turn(way), random & 1 ? FIXED_ONE : -FIXED_ONE);
}

/* Each seat has a favourite, so that a squad carries all three. */
static enum weapon favourite_weapon(uint32_t seat)
{
    static const enum weapon favourites[] = {WEAPON_RIFLE, WEAPON_SCATTERGUN, WEAPON_RAILGUN,
                                             WEAPON_RIFLE};
    return favourites[seat % (sizeof favourites / sizeof favourites[0])];
}

static void fight(struct derelict_input *input, const struct body *self, const struct body *foe)
{
    struct vec direction = vec_resize(vec_sub(foe->position, self->position), FIXED_ONE);
    input->aim_x = stick_axis(direction.x, AIM_STEPS);
    input->aim_y = stick_axis(direction.y, AIM_STEPS);
    input->buttons = BUTTON_FIRE;
    if (foe->layer == LAYER_BEAST && vec_within(self->position, foe->position, RETREAT_RANGE)) {
        walk(input, vec_scale(direction, -FIXED_ONE));
    }
}

struct derelict_input derelict_bot(const struct derelict *game, const struct world *world,
                                   uint32_t seat, uint64_t random)
{
    const struct marine *marine = &game->marines[seat];
    struct derelict_input input = {0};
    if (marine->status != MARINE_ACTIVE) return input;
    if (!takes_turn(game, seat, REACTION_TICKS)) return marine->held;

    const struct body *self = &game->bodies.all[marine->body.slot];
    struct errand errand = choose_errand(game, world, self->position);
    if (!vec_within(self->position, errand.position, errand.reach)) {
        walk(&input, way_to(world, self, errand.position, random));
    } else if (errand.needs_use) {
        input.buttons = BUTTON_USE;
    }

    int32_t range = input.buttons & BUTTON_USE ? DANGER_RANGE : SIGHT_RANGE;
    struct handle foe = creatures_nearest_seen(game, world, self->position, range);
    if (!handle_is_null(foe)) {
        fight(&input, self, &game->bodies.all[game->creatures.all[foe.slot].body.slot]);
    }
    if (marine->weapon != favourite_weapon(seat) && !(marine->held.buttons & BUTTON_SWAP)) {
        input.buttons |= BUTTON_SWAP;
    }
    return input;
}
