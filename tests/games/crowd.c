/* Any number of entities and seats, for measuring how simctl scales. Each tick moves every entity.
 *
 *   COUNT=n     how many there are
 *   DESCRIBED   they are reported through describe, one by one
 *   UNORDERED   the same, as from a hash map
 *   ID(i)       the id that each is reported with
 *   STRAY=tick  from that tick on, every one of them is elsewhere
 */
#include <simctl/sim.h>

#ifndef COUNT
#define COUNT 100
#endif
#ifndef ID
#define ID(i) (i)
#endif
#ifndef STRAY
#define STRAY UINT32_MAX
#endif

struct pad {
    int8_t move;
};

struct entity {
    float x;
    int32_t hp;
    uint8_t kind;
};

struct game {
    uint32_t tick;
    struct entity entities[COUNT];
};

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    int32_t push = ++game->tick >= STRAY;
    for (uint32_t seat = 0; seat < match->players; seat++)
        push += ((const struct pad *)inputs[seat].data)->move;
    for (int i = 0; i < COUNT; i++) {
        game->entities[i].x += (float)(i % 7);
        game->entities[i].hp += push + i % 3;
    }
}

#if defined DESCRIBED || defined UNORDERED
static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    const struct game *game = state;
#ifdef UNORDERED
    visitor->enter_unordered(visitor, "map");
#else
    visitor->enter(visitor, "list", SIMCTL_NO_ID);
#endif
    for (int64_t i = 0; i < COUNT; i++) {
        int64_t id = i;
#ifdef UNORDERED
        id = (i * 7919 + game->tick) % COUNT;
#endif
        visitor->enter(visitor, "entities", ID(id));
        visitor->values(visitor, "x", SIMCTL_F32, &game->entities[id].x, 1);
        visitor->values(visitor, "hp", SIMCTL_I32, &game->entities[id].hp, 1);
        visitor->leave(visitor);
    }
    visitor->leave(visitor);
}
#define DESCRIBE describe
#else
#define DESCRIBE NULL
#endif

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def def = {.abi = SIMCTL_ABI,
                                       .flags = SIMCTL_FLAT,
                                       .name = "crowd",
                                       .max_players = 256,
                                       .state_size = sizeof(struct game),
                                       .state_type = "struct game",
                                       .input_size = sizeof(struct pad),
                                       .input_type = "struct pad",
                                       .tick = tick,
                                       .describe = DESCRIBE};
    return &def;
}
