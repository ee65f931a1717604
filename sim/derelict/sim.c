/* The game as simctl sees it. No other file knows of simctl, but for those that draw. */
#include <simctl/sim.h>

#include "bot.h"
#include "draw.h"
#include "invariant.h"
#include "rounds.h"
#include "tick.h"

#include <stdlib.h>
#include <string.h>

static void open_match(simctl_match *match)
{
    struct rules rules;
    char error[RULES_ERROR_SIZE];
    if (!rules_read(&rules, match->params, error)) {
        match->fail(match, error);
        return;
    }
    struct world *world = malloc(sizeof *world);
    if (!world) {
        match->fail(match, "there is no memory for the ship");
        return;
    }
    world->rules = rules;
    ship_generate(&world->ship, match->seed);
    routes_build(&world->routes, &world->ship);
    match->world = world;
}

static void close_match(simctl_match *match)
{
    free(match->world);
}

static void init(const simctl_match *match, void *state)
{
    rounds_begin(state, match->world, match->seed);
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    const struct derelict_input *pads[MAX_MARINES];
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        pads[seat] = seat < match->players && !inputs[seat].absent ? inputs[seat].data : NULL;
    }
    derelict_tick(state, match->world, pads);
}

static const char *invariant(const simctl_match *match, const void *state)
{
    return derelict_invariant(state, match->world);
}

static size_t bot(const simctl_match *match, const void *state, uint32_t player, uint64_t random,
                  void *input)
{
    struct derelict_input pad = derelict_bot(state, match->world, player, random);
    memcpy(input, &pad, sizeof pad);
    return sizeof pad;
}

static void draw(const simctl_match *match, const void *state, simctl_canvas *canvas)
{
    derelict_draw(state, match->world, canvas);
}

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def definition = {
        .abi = SIMCTL_ABI,
        .name = "derelict",
        .version = "1",
        .tick_rate = TICKS_PER_SECOND,
        .max_players = MAX_MARINES,
        .state_size = sizeof(struct derelict),
        .state_type = "struct derelict",
        .input_size = sizeof(struct derelict_input),
        .input_type = "struct derelict_input",
        .ignore = "fx",
        .open = open_match,
        .close = close_match,
        .init = init,
        .tick = tick,
        .invariant = invariant,
        .bot = bot,
        .draw = draw,
    };
    return &definition;
}
