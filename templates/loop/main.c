/* The game's own loop. Played by hand it records; started by simctl, the same calls play back. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <simctl/recorder.h>

#include "game.h"

static void draw(const struct game *game)
{
    char rows[HEIGHT][WIDTH];
    memset(rows, '.', sizeof rows);
    for (int i = 0; i < COINS; i++) rows[game->coins[i].y][game->coins[i].x] = '$';
    rows[game->walker.y][game->walker.x] = '@';
    for (int y = 0; y < HEIGHT; y++) printf("%.*s\n", WIDTH, rows[y]);
    printf("score %u; type w, a, s or d and then Enter, or q to quit\n", (unsigned)game->score);
}

/* These two are optional. With them, `simctl check` sees that drawing changes nothing, and that two
 * games share nothing. */
static void draw_hook(const simctl_match *match, const void *state, simctl_canvas *canvas)
{
    (void)match, (void)canvas;
    draw(state);
}

static void tick_hook(const simctl_match *match, void *state, const simctl_input *inputs)
{
    (void)match;
    game_tick(state, *(const struct input *)inputs[0].data);
}

static const simctl_sim_def description = {
    .abi = SIMCTL_ABI,
    .flags = SIMCTL_FLAT, /* copying the struct restores a match */
    .name = "mygame",
    .state_size = sizeof(struct game),
    .state_type = "struct game",
    .input_size = sizeof(struct input),
    .input_type = "struct input",
    .draw = draw_hook,
    .tick = tick_hook,
};

static const simctl_recorder_def recording = {
    .abi = SIMCTL_RECORDER_ABI,
    .flags = SIMCTL_RECORDER_GUARD | SIMCTL_RECORDER_REMATCH,
    .game = &description,
    .path = "build/last.simrec",
#ifdef HAS_FIELDS /* the Makefile writes their table */
    .state_fields = simctl_state_fields,
    .input_fields = simctl_input_fields,
#endif
};

/* Each key is a tick. Returns false when the player quits. */
static bool read_input(const struct game *game, struct input *input)
{
    int key = 0;
    while ((key = getchar()) == '\n') draw(game);
    input->move_x = (int8_t)((key == 'd') - (key == 'a'));
    input->move_y = (int8_t)((key == 's') - (key == 'w'));
    return key != 'q' && key != EOF;
}

static void play_match(void)
{
    struct game game;
    struct input input = {0};
    simctl_match match = {.seed = (uint64_t)time(NULL), .players = 1};

    simctl_recorder *recorder = simctl_recorder_open(&recording, &match);
    bool is_live = !simctl_recorder_is_playing(recorder);
    game_init(&game, match.seed);
    uint64_t tick = simctl_recorder_start(recorder, &game, 0);
    if (is_live) draw(&game);
    while (!is_live || read_input(&game, &input)) {
        if (!simctl_recorder_begin_tick(recorder, ++tick, &input)) break;
        game_tick(&game, input);
        simctl_recorder_end_tick(recorder);
    }
    char message[256];
    if (simctl_recorder_close(recorder, message, sizeof message) != SIMCTL_RECORDER_OK)
        fprintf(stderr, "recording: %s\n", message);
}

int main(void)
{
    do play_match();
    while (simctl_wants_playback());
    return 0;
}
