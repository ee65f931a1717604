/* A game that shows what it was given: its inputs in seen.bin, and its match in match.txt.
 *
 * -DBOT adds a bot, -DSTRICT an `accepts`, -DVARIABLE makes the input commands, -DUNTYPED leaves
 * out its type, and -DDESCRIBED reports a state whose shape changes with each tick.
 */
#include "mirror.h"

#include <inttypes.h>
#include <simctl/sim.h>
#include <stdio.h>
#include <string.h>

struct game {
    uint32_t tick;
    struct mirror_input latest[2];
    int32_t sparks; /* ignored */
};

static void open_match(simctl_match *match)
{
    FILE *file = fopen("match.txt", "w");
    if (file) {
        fprintf(file, "seed %" PRIu64 ", %" PRIu32 " players, params %s, content %.*s", match->seed,
                match->players, match->params, (int)match->content_size,
                match->content_size ? (const char *)match->content : "");
        fclose(file);
    }
    match->world = fopen("seen.bin", "wb");
}

static void close_match(simctl_match *match)
{
    fclose(match->world);
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    game->tick++;
    game->sparks = 7;
    for (uint32_t player = 0; player < match->players; player++) {
        struct mirror_sighting seen;
        memset(&seen, 0, sizeof seen);
        memcpy(&seen.input, inputs[player].data, inputs[player].size);
        seen.size = inputs[player].size;
        seen.absent = inputs[player].absent;
        fwrite(&seen, sizeof seen, 1, match->world);
        if (player < 2) game->latest[player] = seen.input;
    }
    fflush(match->world);
}

#ifdef BOT
static size_t bot(const simctl_match *match, const void *state, uint32_t player, uint64_t random,
                  void *input)
{
    struct mirror_input *pad = input;
    pad->move_x = MIRROR_BOT_MOVE;
    pad->buttons = MIRROR_BOT_BUTTONS;
    pad->token = random;
    return sizeof *pad;
}
#endif

#ifdef STRICT
static bool accepts(const simctl_match *match, const void *input, size_t size)
{
    const struct mirror_input *pad = input;
    if (size < sizeof *pad) return size % 2 == 0;
    return pad->move_x > 0 && pad->buttons < 256 && !pad->crouch;
}
#endif

#ifdef DESCRIBED
/* At tick n there are n steps, and one unit, whose id is 100 + n. */
static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    static const int32_t steps[] = {10, 20, 30, 40};
    const struct game *game = state;
    visitor->values(visitor, "steps", SIMCTL_I32, steps, game->tick < 4 ? game->tick : 4);
    visitor->enter(visitor, "units", 100 + game->tick);
    visitor->values(visitor, "hp", SIMCTL_U32, &game->tick, 1);
    visitor->values(visitor, "name", SIMCTL_TEXT, "scout", 5);
    visitor->leave(visitor);
}
#endif

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def def = {
        .abi = SIMCTL_ABI,
        .name = "mirror",
        .max_players = 4,
        .state_size = sizeof(struct game),
        .state_type = "struct game",
        .input_size = sizeof(struct mirror_input),
        .open = open_match,
        .close = close_match,
        .tick = tick,
#ifndef UNTYPED
        .input_type = "struct mirror_input",
#endif
#ifdef VARIABLE
        .flags = SIMCTL_VARIABLE_INPUT,
#endif
#ifdef BOT
        .bot = bot,
#endif
#ifdef STRICT
        .accepts = accepts,
#endif
#ifdef DESCRIBED
        .describe = describe,
#else
        .ignore = "sparks",
#endif
    };
    return &def;
}
