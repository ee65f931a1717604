#include "marines.h"

enum {
    MARINE_RADIUS = CENTITILES(35),
    MARINE_MASS = 8,
    MARINE_SPEED = CENTITILES_PER_SECOND(420),
    STICK_DEAD_ZONE = 16,
    SWAP_TICKS = 15,
    CORE_BONUS_PERCENT = 10, /* more damage for each core downloaded */
    MARINE_WEAPONS = WEAPON_RAILGUN + 1
};

struct gun {
    int32_t damage, speed, range;
    uint32_t pierce;
    int32_t pellets;
    int32_t spread; /* the farthest a pellet strays for each tile it flies */
    int32_t reload_ticks;
};

static const struct gun guns[MARINE_WEAPONS] = {
    [WEAPON_RIFLE] = {12, CENTITILES(70), CENTITILES(1200), 0, 1, CENTITILES(5), 9},
    [WEAPON_SCATTERGUN] = {10, CENTITILES(55), CENTITILES(500), 0, 6, CENTITILES(28), 36},
    [WEAPON_RAILGUN] = {45, CENTITILES(160), CENTITILES(2000), MAX_PIERCE, 1, 0, 50},
};

static void join(struct derelict *game, const struct world *world, uint32_t seat)
{
    struct vec airlock = world->ship.rooms[world->ship.airlock_room].hub;
    struct vec step = ship_side_step(seat);
    struct body body = {
        .position = {airlock.x + step.x * FIXED_ONE, airlock.y + step.y * FIXED_ONE},
        .shape = shape_circle(MARINE_RADIUS),
        .layer = LAYER_MARINE,
        .owner = (uint16_t)seat,
        .mass = MARINE_MASS};
    game->marines[seat] = (struct marine){.status = MARINE_ACTIVE,
                                          .body = bodies_add(&game->bodies, body),
                                          .facing = {FIXED_ONE, 0},
                                          .health = world->rules.marine_health};
}

/* A stick as a vector of at most FIXED_ONE, so that walking diagonally is no faster. */
static struct vec read_stick(int8_t x, int8_t y)
{
    if (x * x + y * y < STICK_DEAD_ZONE * STICK_DEAD_ZONE) return (struct vec){0};
    struct vec stick = {x * FIXED_ONE / STICK_MAX, y * FIXED_ONE / STICK_MAX};
    return vec_within(stick, (struct vec){0}, FIXED_ONE) ? stick : vec_resize(stick, FIXED_ONE);
}

static void steer(struct derelict *game, struct marine *marine)
{
    struct vec move = read_stick(marine->held.move_x, marine->held.move_y);
    struct vec aim = read_stick(marine->held.aim_x, marine->held.aim_y);
    body_of(game, marine->body)->velocity = vec_scale(move, MARINE_SPEED);
    if (vec_is_zero(aim)) aim = move;
    if (!vec_is_zero(aim)) marine->facing = vec_resize(aim, FIXED_ONE);
}

static void heal(const struct derelict *game, const struct rules *rules, struct marine *marine)
{
    if (marine->health == rules->marine_health || rules->heal_ticks == 0) return;
    if (game->round.tick % rules->heal_ticks == 0) marine->health++;
}

static void fire(struct derelict *game, const struct world *world, struct marine *marine)
{
    const struct gun *gun = &guns[marine->weapon];
    int32_t percent = 100 + game->round.cores_downloaded * CORE_BONUS_PERCENT;
    uint32_t crew = world->rules.friendly_fire ? CREW_LAYERS : 0;
    struct shot_properties properties = {.weapon = marine->weapon,
                                         .damage = gun->damage * percent / 100,
                                         .speed = gun->speed,
                                         .range = gun->range,
                                         .layers = CREATURE_LAYERS | OBSTACLE_LAYERS | crew,
                                         .pierce = gun->pierce};
    struct vec origin = position_of(game, marine->body);
    for (int32_t i = 0; i < gun->pellets; i++) {
        int32_t stray = rng_between(&game->rng, -gun->spread, gun->spread);
        struct vec line = vec_add(marine->facing, vec_scale(vec_turn(marine->facing), stray));
        shots_fire(&game->shots, &properties, marine->body, origin, vec_resize(line, FIXED_ONE));
    }
    marine->next_shot_tick = game->round.tick + gun->reload_ticks;
    fx_add_aimed(&game->fx, FX_MUZZLE_FLASH, origin, marine->facing);
}

void marine_update(struct derelict *game, const struct world *world, uint32_t seat,
                   const struct derelict_input *input)
{
    struct marine *marine = &game->marines[seat];
    if (!input) {
        if (marine->status == MARINE_ABSENT) return;
        bodies_remove(&game->bodies, marine->body);
        *marine = (struct marine){0};
        return;
    }
    if (marine->status == MARINE_ABSENT) join(game, world, seat);

    bool swaps = (input->buttons & ~marine->held.buttons & BUTTON_SWAP) != 0;
    marine->held = *input;
    if (marine->status != MARINE_ACTIVE) return;

    heal(game, &world->rules, marine);
    steer(game, marine);
    if (swaps) {
        marine->weapon = (enum weapon)((marine->weapon + 1) % MARINE_WEAPONS);
        marine->next_shot_tick = fixed_max(marine->next_shot_tick, game->round.tick + SWAP_TICKS);
    }
    /* Using something takes both hands. */
    bool fires = (input->buttons & (BUTTON_FIRE | BUTTON_USE)) == BUTTON_FIRE;
    if (fires && game->round.tick >= marine->next_shot_tick) fire(game, world, marine);
}

/* A fallen marine blocks nobody, and waits for another's touch. */
static void set_fallen(struct derelict *game, struct marine *marine, bool fallen)
{
    struct body *body = body_of(game, marine->body);
    body->velocity = (struct vec){0};
    body->is_trigger = fallen;
    body->listens = fallen ? LAYER_BIT(LAYER_MARINE) : 0;
    marine->status = fallen ? MARINE_DOWN : MARINE_ACTIVE;
    marine->revive_progress = 0;
    fx_add(&game->fx, fallen ? FX_CREW_FALLS : FX_MARINE_REVIVED, body->position);
}

void marine_hurt(struct derelict *game, struct marine *marine, int32_t damage)
{
    if (marine->status != MARINE_ACTIVE) return;
    marine->health = fixed_max(0, marine->health - damage);
    if (marine->health == 0) set_fallen(game, marine, true);
}

void marine_touched(struct derelict *game, const struct world *world, struct marine *marine,
                    const struct body *other)
{
    if (marine->status != MARINE_DOWN || !marine_is_using(game, other)) return;
    if (++marine->revive_progress < world->rules.revive_ticks) return;
    marine->health = (world->rules.marine_health + 1) / 2;
    set_fallen(game, marine, false);
}

void marine_escape(struct derelict *game, struct marine *marine)
{
    if (marine->status != MARINE_ACTIVE) return;
    fx_add(&game->fx, FX_CREW_ESCAPES, position_of(game, marine->body));
    bodies_remove(&game->bodies, marine->body);
    marine->body = (struct handle){0};
    marine->status = MARINE_ESCAPED;
    game->round.marines_escaped++;
}

bool marine_is_using(const struct derelict *game, const struct body *body)
{
    if (body->layer != LAYER_MARINE) return false;
    const struct marine *marine = &game->marines[body->owner];
    return marine->status == MARINE_ACTIVE && (marine->held.buttons & BUTTON_USE);
}

uint32_t marines_count(const struct derelict *game, enum marine_status status)
{
    uint32_t count = 0;
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        count += game->marines[seat].status == status;
    }
    return count;
}

int32_t marine_reload_ticks(const struct marine *marine)
{
    return guns[marine->weapon % MARINE_WEAPONS].reload_ticks;
}
