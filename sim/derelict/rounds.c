#include "rounds.h"

#include "creatures.h"
#include "devices.h"
#include "marines.h"
#include "objectives.h"

#include <string.h>

enum {
    PLAY_STREAM = 1,
    TANK_RADIUS = CENTITILES(45),
    CRATE_HALF = CENTITILES(40),
    CRATE_MASS = 20
};

/* So adding a body never fails, whatever the rules ask for. */
_Static_assert(MAX_MARINES + MAX_SCIENTISTS + MAX_CRATES + MAX_BEASTS + MAX_CREEPS <= POOL_SLOTS,
               "every moving body needs a slot");
_Static_assert(2 * MAX_CORRIDORS + 2 * MAX_CORES + MAX_BREACHES + MAX_SENTRIES + SHIP_ROOMS + 1 <=
                   POOL_SLOTS,
               "every static body needs a slot");

/* A tank in every room, and a crate in some. */
static void furnish(struct derelict *game, const struct world *world)
{
    uint8_t rooms[SHIP_ROOMS];
    rng_permutation(&game->rng, rooms, SHIP_ROOMS);
    for (int32_t i = 0; i < SHIP_ROOMS; i++) {
        const struct room *room = &world->ship.rooms[rooms[i]];
        struct vec half =
            rooms[i] % 2 ? (struct vec){FIXED_ONE / 2, 0} : (struct vec){0, FIXED_ONE / 2};
        struct body tank = {.shape = shape_capsule(half, TANK_RADIUS), .layer = LAYER_FURNITURE};
        tank.position = ship_corner(room, CORNER_TANK, shape_reach(&tank.shape));
        bodies_add(&game->bodies, tank);
        if (i >= world->rules.crates) continue;

        struct vec inset = {2 * FIXED_ONE, 2 * FIXED_ONE};
        struct body crate = {.position = ship_corner(room, CORNER_CRATE, inset),
                             .shape = shape_box((struct vec){CRATE_HALF, CRATE_HALF}),
                             .layer = LAYER_CRATE,
                             .mass = CRATE_MASS};
        bodies_add(&game->bodies, crate);
    }
}

/* Only the generator and the score outlive a round. Seats that are taken simply join again. */
static void start_round(struct derelict *game, const struct world *world)
{
    struct rng rng = game->rng;
    struct score score = game->score;
    uint32_t number = game->round.number + 1;
    memset(game, 0, sizeof *game);
    game->rng = rng;
    game->score = score;
    game->round.number = number;

    furnish(game, world);
    devices_install(game, world);
    objectives_place(game, world);
    creatures_populate(game, world);
}

void rounds_begin(struct derelict *game, const struct world *world, uint64_t seed)
{
    game->rng = rng_seeded(seed, PLAY_STREAM);
    start_round(game, world);
}

void rounds_advance(struct derelict *game, const struct world *world)
{
    const struct round *round = &game->round;
    if (round->outcome != OUTCOME_OPEN && round->tick >= round->end_tick + INTERMISSION_TICKS) {
        start_round(game, world);
    }
    game->round.tick++;
}

static enum outcome outcome_of(const struct derelict *game, const struct world *world)
{
    const struct round *round = &game->round;
    if (round->scientists_dead > 0 && round->scientists_dead == world->rules.scientists) {
        return OUTCOME_LOST;
    }
    bool out_of_time = round->tick >= world->rules.round_ticks;
    if (!out_of_time && marines_count(game, MARINE_ACTIVE) > 0) return OUTCOME_OPEN;
    if (round->marines_escaped > 0) return OUTCOME_WON;
    /* An empty ship waits for players until time runs out. */
    return out_of_time || marines_count(game, MARINE_DOWN) > 0 ? OUTCOME_LOST : OUTCOME_OPEN;
}

void rounds_judge(struct derelict *game, const struct world *world)
{
    struct round *round = &game->round;
    if (round->outcome != OUTCOME_OPEN) return;
    round->outcome = outcome_of(game, world);
    if (round->outcome == OUTCOME_OPEN) return;

    bool won = round->outcome == OUTCOME_WON;
    round->end_tick = round->tick;
    game->score.wins += won;
    game->score.losses += !won;
    fx_add(&game->fx, won ? FX_ROUND_WON : FX_ROUND_LOST,
           world->ship.rooms[world->ship.airlock_room].hub);
}
