/* The games of the frozen recordings in this folder. Neither they nor this file may ever change.
 * Built plain, it has a flat state; with -DDESCRIBED or -DSAVED, it has those hooks. */
#include <math.h>
#include <simctl/sim.h>
#include <string.h>

enum stance { RESTING, MARCHING };

struct pad {
    int8_t move;
    uint16_t buttons;
};

struct unit {
    uint8_t team;
    int64_t gold;
    unsigned rank : 5;
    enum stance stance;
    float speed;
};

struct game {
    uint32_t tick, mix, fx;
    struct unit units[3];
#if !defined DESCRIBED && !defined SAVED
    struct unit *chosen;
#endif
};

static void init(const simctl_match *match, void *state)
{
    struct game *game = state;
    game->mix = (uint32_t)(match->seed + match->content_size + strlen(match->params));
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    struct unit *unit = &game->units[++game->tick % 3];
    for (uint32_t seat = 0; seat < match->players; seat++) {
        const uint8_t *bytes = inputs[seat].data;
        game->mix = game->mix * 31 + inputs[seat].absent + inputs[seat].size;
        for (uint32_t i = 0; i < inputs[seat].size; i++) game->mix = game->mix * 31 + bytes[i];
    }
    unit->gold -= 5000000000 + game->mix % 7;
    unit->rank = game->mix % 32;
    unit->stance = game->mix % 2 ? MARCHING : RESTING;
    unit->speed = game->tick % 5 ? (float)game->tick / 4 : -NAN;
    game->fx++;
#if !defined DESCRIBED && !defined SAVED
    game->chosen = unit;
#endif
}

#if defined DESCRIBED
static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    const struct game *game = state;
    visitor->values(visitor, "mix", SIMCTL_U32, &game->mix, 1);
    visitor->enter_unordered(visitor, "units");
    for (uint32_t i = 3; i-- > game->tick % 2;) {
        visitor->enter(visitor, "unit", i);
        visitor->values(visitor, "gold", SIMCTL_I64, &game->units[i].gold, 1);
        visitor->values(visitor, "speed", SIMCTL_F32, &game->units[i].speed, 1);
        visitor->leave(visitor);
    }
    visitor->leave(visitor);
    if (game->tick > 100)
        visitor->values(visitor, "title", SIMCTL_TEXT, "veterans", game->tick % 9);
}
#elif defined SAVED
static size_t save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    if (capacity >= 8) memcpy(buffer, state, 8);
    return 8;
}
#endif

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def def = {
        .abi = 1,
        .max_players = 2,
        .state_size = sizeof(struct game),
        .state_type = "struct game",
        .input_size = sizeof(struct pad),
        .init = init,
        .tick = tick,
#if defined DESCRIBED
        .name = "relic-described",
        .flags = SIMCTL_FLAT | SIMCTL_VARIABLE_INPUT,
        .describe = describe,
#elif defined SAVED
        .name = "relic-saved",
        .save = save,
#else
        .name = "relic-flat",
        .input_type = "struct pad",
        .ignore = "fx",
#endif
    };
    return &def;
}
