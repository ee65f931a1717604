/* Gives any test game a main loop of its own, around the recorder. Build the two together.
 *
 * Started by hand, as `game FILE TICKS`, it plays made-up inputs and records them.
 *   -DFLAT, -DREMATCH, -DCHECKSUM   what it tells the recorder
 *   -DFIELDS                        it is linked with a field table
 *   -DON_STACK, -DIN_GLOBAL         where the state lies
 *   -DCOUNT=EXPRESSION              the ticks run so far, read from `state`
 *   -DLEAVE_AT=N, -DMISCOUNT        misuse
 */
#include <simctl/recorder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SEATS = 8, MOST_INPUT = 64, STACK_STATE = 4096 };

#ifndef LEAVE_AT
#define LEAVE_AT 0
#endif

#ifdef CHECKSUM
static uint64_t checksum(const simctl_match *match, const void *state)
{
    uint64_t sum = 0;
    (void)match;
    for (size_t i = 0; i < simctl_sim()->state_size; i++)
        sum = sum * 31 + ((const uint8_t *)state)[i];
    return sum;
}
#endif

static void run(simctl_recorder *recorder, const simctl_match *match, void *state, uint64_t last)
{
    const simctl_sim_def *game = simctl_sim();
    _Alignas(16) uint8_t bytes[MOST_SEATS][MOST_INPUT] = {{0}};
    simctl_input seats[MOST_SEATS];
    uint64_t tick = simctl_recorder_start(recorder, state, 0);
#ifdef MISCOUNT
    tick--;
#endif
    while (++tick <= last && (LEAVE_AT == 0 || tick != LEAVE_AT)) {
        for (uint32_t seat = 0; seat < MOST_SEATS; seat++) {
            bytes[seat][0] = (uint8_t)(tick / 7 * (seat + 3));
            seats[seat] = (simctl_input){.data = bytes[seat], .size = (uint32_t)game->input_size};
        }
        if (!simctl_recorder_begin_tick_seats(recorder, tick, seats)) break;
        game->tick(match, state, seats);
        simctl_recorder_end_tick(recorder);
#ifdef COUNT
        tick = COUNT;
#endif
    }
}

static int play(const char *path, uint64_t last)
{
    simctl_sim_def game = *simctl_sim();
    simctl_recorder_def def = {.abi = SIMCTL_RECORDER_ABI, .game = &game, .path = path};
    simctl_match match = {.seed = 5, .players = game.max_players < 2 ? 1 : 2, .params = "{}"};
#ifdef FLAT
    game.flags |= SIMCTL_FLAT;
#endif
#ifdef REMATCH
    def.flags |= SIMCTL_RECORDER_REMATCH;
#endif
#ifdef FIELDS
    def.state_fields = simctl_state_fields;
#endif
#ifdef CHECKSUM
    def.checksum = checksum;
#endif
    simctl_recorder *recorder = simctl_recorder_open(&def, &match);
#ifdef ON_STACK
    _Alignas(64) uint8_t state[STACK_STATE] = {0};
#elif defined IN_GLOBAL
    static _Alignas(64) uint8_t state[STACK_STATE];
    memset(state, 0, sizeof state);
#else
    void *state = calloc(1, game.state_size);
#endif
    if (game.open) game.open(&match);
    simctl_recorder_set_world(recorder, match.world);
    if (game.init) game.init(&match, state);
    run(recorder, &match, state, last);
    char message[256] = "";
    int status = (int)simctl_recorder_close(recorder, message, sizeof message);
    if (status) fprintf(stderr, "%s\n", message);
    if (game.release) game.release(&match, state);
    if (game.close) game.close(&match);
#if !defined ON_STACK && !defined IN_GLOBAL
    free(state);
#endif
    return status;
}

int main(int count, char **words)
{
    while (simctl_wants_playback()) play(NULL, UINT64_MAX);
    return count == 3 ? play(words[1], strtoull(words[2], NULL, 10)) : 2;
}
