/* A loop around a flat game with a field table. It records to looped.simrec, and prints the seconds
 * a tick that its thread spent in the recorder. Its one argument may be guard, lean or cold. */
#include <simctl/recorder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PLAYERS = 4, OTHER_WORK = 8 << 20 };

/* With the cost of reading it, so the figure errs on the high side. */
static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int count, char **words)
{
    const char *variant = count > 1 ? words[1] : "";
    const simctl_sim_def *game = simctl_sim();
    simctl_recorder_def def = {.abi = SIMCTL_RECORDER_ABI,
                               .game = game,
                               .path = "looped.simrec",
                               .state_fields = simctl_state_fields,
                               .input_fields = simctl_input_fields};
    if (strcmp(variant, "guard") == 0) def.flags = SIMCTL_RECORDER_GUARD;
    if (strcmp(variant, "lean") == 0) def.flags = SIMCTL_RECORDER_LEAN;
    volatile uint8_t *other = strcmp(variant, "cold") == 0 ? calloc(OTHER_WORK, 1) : NULL;
    uint64_t ticks = other ? 1800 : 18000;
    simctl_match match = {.seed = 1, .players = PLAYERS};
    void *state = calloc(game->state_size, 1);
    uint8_t *pads = calloc(PLAYERS, game->input_size);
    simctl_input seats[PLAYERS];
    for (int i = 0; i < PLAYERS; i++)
        seats[i] =
            (simctl_input){.data = pads + i * game->input_size, .size = (uint32_t)game->input_size};

    simctl_recorder *recorder = simctl_recorder_open(&def, &match);
    game->init(&match, state);
    simctl_recorder_start(recorder, state, 0);
    double seconds = 0;
    for (uint64_t tick = 1; tick <= ticks; tick++) {
        for (size_t i = 0; other && i < OTHER_WORK; i += 64) other[i]++;
        pads[tick % (PLAYERS * game->input_size)] += (uint8_t)tick;
        seconds -= thread_seconds();
        simctl_recorder_begin_tick(recorder, tick, pads);
        seconds += thread_seconds();
        game->tick(&match, state, seats);
        seconds -= thread_seconds();
        simctl_recorder_end_tick(recorder);
        seconds += thread_seconds();
    }
    printf("%.9f\n", seconds / (double)ticks);
    return simctl_recorder_close(recorder, NULL, 0);
}
