/* The public calls within a match. They check their own order, and go on to a driver or to a live
 * recording. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "embed/definition.h"
#include "embed/handle.h"

/* Is a match being recorded? */
static bool is_live(const simctl_recorder *recorder)
{
    return recorder && recorder->take && recorder->phase != PHASE_OVER;
}

/* May the call named simctl_recorder_`call` go ahead? */
static bool is_due(simctl_recorder *recorder, enum phase phase, const char *call)
{
    static const char *const expected[] = {"start", "begin_tick", "end_tick"};
    if (!recorder || recorder->phase == PHASE_OVER) return false;
    if (recorder->phase == phase) return true;
    char message[MESSAGE_SIZE] = "";
    text_append(message, sizeof message,
                "simctl_recorder_%s was called where simctl_recorder_%s was due, at tick %" PRIu64,
                call, expected[recorder->phase], recorder->tick);
    handle_end(recorder, SIMCTL_RECORDER_MISUSED, message);
    return false;
}

void simctl_recorder_set_world(simctl_recorder *recorder, void *world)
{
    if (is_due(recorder, PHASE_OPEN, "set_world")) recorder->match.world = world;
}

uint64_t simctl_recorder_start(simctl_recorder *recorder, void *state, uint64_t tick)
{
    if (!is_due(recorder, PHASE_OPEN, "start")) return tick;
    struct problem problem;
    const simctl_sim_def *game = &recorder->game;
    recorder->phase = PHASE_BETWEEN_TICKS;
    recorder->tick = tick;
    if (!state && (game->flags & SIMCTL_FLAT || !(game->describe || game->save)))
        handle_end(recorder, SIMCTL_RECORDER_MISUSED, "simctl_recorder_start needs the state");
    else if (recorder->driver)
        recorder->tick = recorder->driver->start(recorder->driver->context, state);
    else if (!take_start(recorder->take, state, tick, &problem))
        handle_end_for(recorder, &problem);
    return recorder->tick;
}

static bool may_begin(simctl_recorder *recorder, uint64_t tick, bool has_inputs)
{
    if (!is_due(recorder, PHASE_BETWEEN_TICKS, "begin_tick")) return false;
    bool rolls_back = recorder->def.flags & SIMCTL_RECORDER_ROLLBACK && !recorder->is_playing;
    bool is_in_order = tick == recorder->tick + 1 || (tick <= recorder->tick && rolls_back);
    char message[MESSAGE_SIZE];
    *message = '\0';
    if (!has_inputs)
        text_append(message, sizeof message, "tick %" PRIu64 " began with no inputs", tick);
    else if (!is_in_order && !recorder->may_jump)
        text_append(
            message, sizeof message, "tick %" PRIu64 " began after tick %" PRIu64 "; %s", tick,
            recorder->tick,
            recorder->is_playing    ? "in a playback, count on from what simctl_recorder_start "
                                      "returns, and never roll back"
            : tick > recorder->tick ? "each is one more than the last"
                                    : "a game that runs ticks again sets SIMCTL_RECORDER_ROLLBACK");
    if (*message) {
        handle_end(recorder, SIMCTL_RECORDER_MISUSED, message);
        return false;
    }
    recorder->tick = tick;
    recorder->phase = PHASE_IN_TICK;
    return true;
}

static const simctl_input *next_played(simctl_recorder *recorder)
{
    const struct driver *driver = recorder->driver;
    const simctl_input *seats = driver->begin_tick(driver->context, recorder->tick);
    if (!seats) recorder->phase = PHASE_OVER;
    return recorder->phase == PHASE_OVER ? NULL : seats;
}

static bool play_plain(simctl_recorder *recorder, uint8_t *inputs)
{
    const simctl_input *seats = next_played(recorder);
    size_t size = recorder->game.input_size;
    for (uint32_t seat = 0; seats && seat < recorder->match.players; seat++) {
        if (inputs) memcpy(inputs + seat * size, seats[seat].data, size);
        if (!seats[seat].absent || recorder->has_told_of_empty_seats) continue;
        recorder->has_told_of_empty_seats = true;
        recorder->driver->note(recorder->driver->context,
                               "the match has empty seats, which this game takes for inputs of "
                               "zeros; simctl_recorder_begin_tick_seats tells them apart");
    }
    return seats != NULL;
}

static void record_inputs(simctl_recorder *recorder, const simctl_input *seats)
{
    struct problem problem;
    if (!definition_takes(&recorder->game, seats, recorder->match.players, &problem) ||
        !take_begin_tick(recorder->take, recorder->tick, seats, &problem))
        handle_end_for(recorder, &problem);
}

OWN_FRAME static bool begin_plain(simctl_recorder *recorder, uint64_t tick, void *inputs)
{
    if (!recorder) return true;
    if (recorder->game.flags & SIMCTL_VARIABLE_INPUT)
        handle_end(recorder, SIMCTL_RECORDER_MISUSED,
                   "a game with SIMCTL_VARIABLE_INPUT calls simctl_recorder_begin_tick_seats");
    if (!may_begin(recorder, tick, inputs || recorder->game.input_size == 0))
        return !recorder->is_playing;
    if (recorder->is_playing) return play_plain(recorder, inputs);
    uint32_t size = (uint32_t)recorder->game.input_size;
    for (size_t seat = 0; seat < recorder->match.players; seat++)
        recorder->seats[seat] = (simctl_input){
            .data = size > 0 ? (const char *)inputs + seat * size : "", .size = size};
    record_inputs(recorder, recorder->seats);
    return true;
}

OWN_FRAME static bool begin_seats(simctl_recorder *recorder, uint64_t tick, simctl_input *seats)
{
    if (!may_begin(recorder, tick, seats != NULL) || !seats)
        return !simctl_recorder_is_playing(recorder);
    if (!recorder->is_playing) {
        record_inputs(recorder, seats);
        return true;
    }
    const simctl_input *played = next_played(recorder);
    if (played) memcpy(seats, played, recorder->match.players * sizeof *seats);
    return played != NULL;
}

UNCOUNTED bool simctl_recorder_begin_tick(simctl_recorder *recorder, uint64_t tick, void *inputs)
{
    if (!begin_plain(recorder, tick, inputs)) return false;
    return enter_tick(recorder);
}

UNCOUNTED bool simctl_recorder_begin_tick_seats(simctl_recorder *recorder, uint64_t tick,
                                                simctl_input *seats)
{
    if (!begin_seats(recorder, tick, seats)) return false;
    return enter_tick(recorder);
}

uint64_t simctl_recorder_end_tick(simctl_recorder *recorder)
{
    if (!is_due(recorder, PHASE_IN_TICK, "end_tick")) return 0;
    recorder->phase = PHASE_BETWEEN_TICKS;
    struct problem problem;
    uint64_t hash = 0;
    if (recorder->driver)
        recorder->driver->end_tick(recorder->driver->context);
    else if (!take_end_tick(recorder->take, &hash, &problem))
        handle_end_for(recorder, &problem);
    return hash;
}

void simctl_recorder_confirm(simctl_recorder *recorder, uint64_t tick)
{
    if (is_live(recorder) && recorder->phase != PHASE_OPEN) take_confirm(recorder->take, tick);
}

void simctl_recorder_note(simctl_recorder *recorder, const char *text)
{
    if (is_live(recorder)) take_note(recorder->take, recorder->tick, text);
}

void simctl_recorder_fact(simctl_recorder *recorder, const char *key, const char *value)
{
    if (is_live(recorder)) take_fact(recorder->take, recorder->tick, key, value);
}

void simctl_recorder_desync(simctl_recorder *recorder, const char *text)
{
    if (is_live(recorder)) take_desync(recorder->take, recorder->tick, text);
}

void simctl_recorder_crash(simctl_recorder *recorder, const char *text)
{
    int error = errno;
    if (recorder && recorder->take) take_crash(recorder->take, text);
    errno = error;
}
