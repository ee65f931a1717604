/* The game as simctl sees it. */
#include "state.h"

#include <stdio.h>
#include <stdlib.h>

#include "bot.h"
#include "draw.h"
#include "invariant.h"
#include "spawn.h"
#include "tick.h"

static const char no_memory[] = "there is no memory for the belt";

static void open_match(simctl_match *match)
{
    char error[WORLD_ERROR_SIZE];
    struct world *world = malloc(sizeof *world);
    if (!world) {
        match->fail(match, no_memory);
    } else if (world_read(world, match, error)) {
        match->world = world;
    } else {
        free(world);
        match->fail(match, error);
    }
}

static void close_match(simctl_match *match)
{
    free(match->world);
}

/* Threads belong to the state, since several states may run in one world. */
static void init(const simctl_match *match, void *state)
{
    if (state_open(state, match->world))
        spawn_scene(state);
    else
        match->fail(match, no_memory);
}

static void release(const simctl_match *match, void *state)
{
    (void)match;
    state_close(state);
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    tick_run(state, inputs, match->players);
}

static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    (void)match;
    state_describe(state, visitor);
}

/* A stream that does not read leaves the state as it is. */
static size_t save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    struct stream measure = {0};
    (void)match;
    state_stream((struct belt *)state, &measure);
    if (measure.used <= capacity)
        state_stream((struct belt *)state, &(struct stream){.out = buffer, .size = capacity});
    return measure.used;
}

static void load(const simctl_match *match, void *state, const void *buffer, size_t size)
{
    struct stream stream = {.in = buffer, .size = size, .failed = size == 0};
    state_stream(state, &stream);
    const char *reason =
        stream.failed || stream.used != size ? "it is malformed" : broken_reference(state);
    if (!reason) return;
    char error[160];
    snprintf(error, sizeof error, "the snapshot is not one of this version and scene of belt: %s",
             reason);
    match->fail(match, error);
}

static const char *invariant(const simctl_match *match, const void *state)
{
    (void)match;
    return broken_rule(state);
}

static size_t bot(const simctl_match *match, const void *state, uint32_t player, uint64_t random,
                  void *input)
{
    struct belt_input pad = bot_play(state, player, random);
    (void)match;
    memcpy(input, &pad, sizeof pad);
    return sizeof pad;
}

static void draw(const simctl_match *match, const void *state, simctl_canvas *canvas)
{
    (void)match;
    draw_belt(state, canvas);
}

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def definition = {
        .abi = SIMCTL_ABI,
        .name = "belt",
        .version = "1",
        .tick_rate = TICKS_PER_SECOND,
        .max_players = MAX_PLAYERS,
        .state_size = sizeof(struct belt),
        .input_size = sizeof(struct belt_input),
        .input_type = "struct belt_input",
        .open = open_match,
        .close = close_match,
        .init = init,
        .tick = tick,
        .release = release,
        .describe = describe,
        .save = save,
        .load = load,
        .invariant = invariant,
        .bot = bot,
        .draw = draw,
    };
    return &definition;
}
