/* An SDL game with its own loop. It records every match, and simctl can start it to play one back.
 *
 *     pong [--desync] [--ticks N]      W and S move; F8 marks a moment; the right paddle is a bot
 */
#include <SDL2/SDL.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <simctl/recorder.h>

#include "pong.h"

enum { TICK_RATE = 60 };

static const simctl_sim_def description = {
    .abi = SIMCTL_ABI,
    .flags = SIMCTL_FLAT,
    .name = "pong",
    .tick_rate = TICK_RATE,
    .max_players = 2,
    .state_size = sizeof(struct pong),
    .state_type = "struct pong",
    .input_size = sizeof(struct pad),
    .input_type = "struct pad",
};

static const simctl_recorder_def recording = {
    .abi = SIMCTL_RECORDER_ABI,
    .flags = SIMCTL_RECORDER_GUARD,
    .game = &description,
    .path = "build/last.simrec",
#ifdef HAS_FIELDS /* the Makefile writes their table */
    .state_fields = simctl_state_fields,
    .input_fields = simctl_input_fields,
#endif
};

struct screen {
    SDL_Renderer *renderer; /* NULL in a playback */
    bool desyncs;
    uint64_t started_ms;
};

/* A signal handler has no other way to be given it. */
static simctl_recorder *volatile recorder;

static void on_crash(int number)
{
    simctl_recorder_crash(recorder, "the game got a fatal signal"); // NOLINT: it is signal-safe
    signal(number, SIG_DFL);
    raise(number);
}

static void fill(const struct screen *screen, int x, int y, int width, int height)
{
    SDL_RenderFillRect(screen->renderer, &(SDL_Rect){x - width / 2, y - height / 2, width, height});
}

static void draw(const struct screen *screen, struct pong *pong)
{
    int flicker = (int)(SDL_GetTicks64() % 3);
    /* The planted fault: an effect that draws from the simulation's generator. */
    if (screen->desyncs && pong->ball.x > WIDTH * 3 / 4) flicker = (int)pong_roll(pong, 6);
    SDL_SetRenderDrawColor(screen->renderer, 16, 20, 28, 255);
    SDL_RenderClear(screen->renderer);
    SDL_SetRenderDrawColor(screen->renderer, 230, 236, 240, 255);
    fill(screen, pong->ball.x, pong->ball.y, BALL + flicker, BALL + flicker);
    for (int seat = 0; seat < 2; seat++) {
        int x = seat ? WIDTH - MARGIN + BALL : MARGIN - BALL;
        fill(screen, x, pong->players[seat].y, BALL, PADDLE);
        for (int point = 1; point <= (int)pong->players[seat].score; point++)
            fill(screen, WIDTH / 2 + (seat ? 12 : -12) * point, 16, 6, 12);
    }
    SDL_RenderPresent(screen->renderer);
}

/* Returns false when the player quits. */
static bool read_pads(const struct pong *pong, struct pad pads[2])
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT) return false;
        if (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_F8)
            simctl_recorder_note(recorder, "the player pressed F8");
    }
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    pads[0].move = (int8_t)(keys[SDL_SCANCODE_S] - keys[SDL_SCANCODE_W]);
    pads[1].move = (int8_t)((pong->ball.y - pong->players[1].y) / 16);
    return true;
}

static void play_match(const struct screen *screen, uint64_t last_tick)
{
    struct pong pong;
    struct pad pads[2] = {{0}, {0}};
    simctl_match match = {.seed = SDL_GetPerformanceCounter(), .players = 2};

    recorder = simctl_recorder_open(&recording, &match);
    if (screen->renderer) simctl_recorder_fact(recorder, "video", SDL_GetCurrentVideoDriver());
    pong_init(&pong, match.seed);
    uint64_t tick = simctl_recorder_start(recorder, &pong, 0);
    while (tick < last_tick && (!screen->renderer || read_pads(&pong, pads))) {
        if (!simctl_recorder_begin_tick(recorder, ++tick, pads)) break;
        pong_tick(&pong, pads);
        simctl_recorder_end_tick(recorder);
        if (!screen->renderer) continue;
        draw(screen, &pong);
        while (SDL_GetTicks64() - screen->started_ms < tick * 1000 / TICK_RATE) SDL_Delay(1);
    }
    char message[256];
    simctl_recorder *ended = recorder;
    recorder = NULL;
    if (simctl_recorder_close(ended, message, sizeof message) != SIMCTL_RECORDER_OK)
        fprintf(stderr, "recording: %s\n", message);
}

int main(int count, char **words)
{
    struct screen screen = {0};
    SDL_Window *window = NULL;
    uint64_t last_tick = UINT64_MAX;
    for (int i = 1; i < count; i++) {
        if (strcmp(words[i], "--desync") == 0) screen.desyncs = true;
        if (strcmp(words[i], "--ticks") == 0 && i + 1 < count)
            last_tick = strtoull(words[++i], NULL, 10);
    }
    if (!simctl_wants_playback()) {
        if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
            SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, 0, &window, &screen.renderer) != 0) {
            fprintf(stderr, "cannot open a window: %s\n", SDL_GetError());
            return 1;
        }
        screen.started_ms = SDL_GetTicks64();
        signal(SIGSEGV, on_crash);
        signal(SIGABRT, on_crash);
        signal(SIGFPE, on_crash);
    }
    play_match(&screen, last_tick);
    SDL_Quit();
    return 0;
}
