/* The public calls. They check their own order, and go on to a driver or to a live recording. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "embed/definition.h"
#include "embed/loader.h"
#include "embed/playback.h"
#include "embed/take.h"

#ifdef __GNUC__
#define OWN_FRAME __attribute__((noinline))
#else
#define OWN_FRAME
#endif

enum phase { PHASE_OPEN, PHASE_BETWEEN_TICKS, PHASE_IN_TICK, PHASE_OVER };

struct simctl_recorder {
    simctl_match match; /* first, so that a hook's match leads here */
    simctl_recorder_def def;
    simctl_sim_def game;
    enum phase phase;
    uint64_t tick; /* the last that has begun */

    struct take *take; /* set only by open, since a crash may read it at any time */
    simctl_input seats[MAX_PLAYERS];

    bool is_playing;
    bool may_jump; /* simctl restores snapshots, and so checks the order of the ticks itself */
    struct driven_game driven;
    const struct driver *driver;
    bool has_told_of_empty_seats;

    simctl_recorder_status status;
    char message[MESSAGE_SIZE];
};

static void end_with(simctl_recorder *recorder, simctl_recorder_status status, const char *message)
{
    if (recorder->phase == PHASE_OVER) return;
    recorder->phase = PHASE_OVER;
    recorder->status = status;
    text_copy(recorder->message, sizeof recorder->message, message);
    if (recorder->driver) recorder->driver->fail(recorder->driver->context, status, message);
    if (recorder->take && status == SIMCTL_RECORDER_GAME_FAILED)
        take_fail(recorder->take, message);
    else if (recorder->take)
        take_break_off(recorder->take, recorder->tick, message);
}

static void end_for(simctl_recorder *recorder, const struct problem *problem)
{
    end_with(recorder, status_of_problem(problem), problem->message);
}

/* Is a match being recorded? */
static bool is_live(const simctl_recorder *recorder)
{
    return recorder && recorder->take && recorder->phase != PHASE_OVER;
}

static void on_hook_failure(const simctl_match *match, const char *message)
{
    end_with((simctl_recorder *)match, SIMCTL_RECORDER_GAME_FAILED,
             message ? message : "it gave no reason");
}

static void describe_checksum(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    uint64_t checksum = ((const simctl_recorder *)match)->def.checksum(match, state);
    visitor->values(visitor, "checksum", SIMCTL_U64, &checksum, 1);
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
    end_with(recorder, SIMCTL_RECORDER_MISUSED, message);
    return false;
}

bool simctl_wants_playback(void)
{
    return loader_has_driver();
}

static bool adopt(simctl_recorder *recorder, const simctl_recorder_def *def,
                  const simctl_match *match, struct problem *problem)
{
    if (!def || !match)
        return FAIL(problem, VERDICT_USAGE, "simctl_recorder_open needs a def and a match");
    if (!definition_adopt(def, &recorder->game, problem)) return false;
    recorder->def = *def;
    recorder->def.game = &recorder->game;
    if (def->checksum) recorder->game.describe = describe_checksum;
    recorder->match = *match;
    recorder->match.fail = on_hook_failure;
    if (!match->params || !*match->params) recorder->match.params = "{}";
    if (match->content_size == 0) recorder->match.content = "";
    if (match->tick_rate == 0) recorder->match.tick_rate = recorder->game.tick_rate;
    recorder->driven = (struct driven_game){.abi = SIMCTL_RECORDER_ABI,
                                            .flags = def->flags,
                                            .def = &recorder->game,
                                            .state_fields = def->state_fields,
                                            .input_fields = def->input_fields,
                                            .match = &recorder->match};
    if (def->play_path && def->path && strcmp(def->play_path, def->path) == 0)
        return FAIL(problem, VERDICT_USAGE, "`path` would overwrite the file in `play_path`");
    return recorder->is_playing || definition_allows(&recorder->game, &recorder->match, problem);
}

static void open_playback(simctl_recorder *recorder, simctl_match *match)
{
    const simctl_match *played = &recorder->match;
    if (!recorder->driver->open(recorder->driver->context, &recorder->driven)) {
        recorder->phase = PHASE_OVER;
        return;
    }
    match->seed = played->seed;
    match->players = played->players;
    match->seat = played->seat;
    match->params = played->params;
    match->content = played->content;
    match->content_size = played->content_size;
    match->content_path = played->content_path;
}

static void open_file_playback(simctl_recorder *recorder, simctl_match *match)
{
    struct playback_driver *playback = playback_new(recorder->def.play_path, recorder->def.path);
    if (!playback) {
        end_with(recorder, SIMCTL_RECORDER_NO_MEMORY, "out of memory");
        return;
    }
    recorder->driver = &playback->driver;
    open_playback(recorder, match);
}

/* It is the last call in a function with next to no frame, so that nothing of the recorder's lies
 * where the game's variables will. */
static bool enter_tick(const simctl_recorder *recorder)
{
    const struct driver *driver = recorder ? recorder->driver : NULL;
    if (!driver || !driver->enter_tick) return true;
    return driver->enter_tick(driver->context);
}

OWN_FRAME static simctl_recorder *new_recorder(const simctl_recorder_def *def, simctl_match *match)
{
    struct problem problem;
    simctl_recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder) return NULL;
    bool is_driven = loader_has_driver();
#ifndef SIMCTL_LINKED_DRIVER
    recorder->may_jump = is_driven;
#endif
    recorder->is_playing = is_driven || (def && def->play_path);
    if (is_driven) recorder->driver = loader_load_driver(&problem);
    if (is_driven && !recorder->driver) {
        /* Whoever started the game has no other way to hear of it. */
        fprintf(stderr, "simctl recorder: %s\n", problem.message);
        end_with(recorder, SIMCTL_RECORDER_CANNOT_PLAY, problem.message);
    } else if (!adopt(recorder, def, match, &problem)) {
        end_with(recorder, SIMCTL_RECORDER_MISUSED, problem.message);
    } else if (recorder->driver) {
        open_playback(recorder, match);
    } else if (recorder->is_playing) {
        open_file_playback(recorder, match);
    } else {
        recorder->take = take_open(&recorder->def, &recorder->match, &problem);
        if (!recorder->take) end_for(recorder, &problem);
    }
    return recorder;
}

simctl_recorder *simctl_recorder_open(const simctl_recorder_def *def, simctl_match *match)
{
    simctl_recorder *recorder = new_recorder(def, match);
    if (recorder && recorder->phase == PHASE_OPEN) enter_tick(recorder);
    return recorder;
}

bool simctl_recorder_is_playing(const simctl_recorder *recorder)
{
    return recorder && recorder->is_playing;
}

uint64_t simctl_recorder_start(simctl_recorder *recorder, void *state, uint64_t tick)
{
    if (!is_due(recorder, PHASE_OPEN, "start")) return tick;
    struct problem problem;
    const simctl_sim_def *game = &recorder->game;
    recorder->phase = PHASE_BETWEEN_TICKS;
    recorder->tick = tick;
    if (!state && (game->flags & SIMCTL_FLAT || !(game->describe || game->save)))
        end_with(recorder, SIMCTL_RECORDER_MISUSED, "simctl_recorder_start needs the state");
    else if (recorder->driver)
        recorder->tick = recorder->driver->start(recorder->driver->context, state);
    else if (!take_start(recorder->take, state, tick, &problem))
        end_for(recorder, &problem);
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
        end_with(recorder, SIMCTL_RECORDER_MISUSED, message);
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
        end_for(recorder, &problem);
}

OWN_FRAME static bool begin_plain(simctl_recorder *recorder, uint64_t tick, void *inputs)
{
    if (!recorder) return true;
    if (recorder->game.flags & SIMCTL_VARIABLE_INPUT)
        end_with(recorder, SIMCTL_RECORDER_MISUSED,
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

bool simctl_recorder_begin_tick(simctl_recorder *recorder, uint64_t tick, void *inputs)
{
    if (!begin_plain(recorder, tick, inputs)) return false;
    return enter_tick(recorder);
}

bool simctl_recorder_begin_tick_seats(simctl_recorder *recorder, uint64_t tick, simctl_input *seats)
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
        end_for(recorder, &problem);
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

/* Adds the recorder's own failure, which comes first, to the status of what is behind it. */
static simctl_recorder_status tell_status(const simctl_recorder *recorder,
                                          simctl_recorder_status status, const char *text,
                                          char *message, size_t capacity)
{
    if (recorder->status != SIMCTL_RECORDER_OK) {
        status = recorder->status;
        text = recorder->message;
    }
    if (message && capacity > 0) text_copy(message, capacity, text);
    return status;
}

static simctl_recorder_status lack_recorder(char *message, size_t capacity)
{
    if (message && capacity > 0) text_copy(message, capacity, "out of memory");
    return SIMCTL_RECORDER_NO_MEMORY;
}

simctl_recorder_status simctl_recorder_get_status(simctl_recorder *recorder, char *message,
                                                  size_t capacity)
{
    if (!recorder) return lack_recorder(message, capacity);
    char text[MESSAGE_SIZE] = "";
    simctl_recorder_status status = SIMCTL_RECORDER_OK;
    const struct driver *driver = recorder->driver;
    if (driver) status = driver->status(driver->context, text, sizeof text);
    if (recorder->take) status = take_status(recorder->take, text);
    return tell_status(recorder, status, text, message, capacity);
}

simctl_recorder_status simctl_recorder_close(simctl_recorder *recorder, char *message,
                                             size_t capacity)
{
    if (!recorder) return lack_recorder(message, capacity);
    char text[MESSAGE_SIZE] = "";
    simctl_recorder_status status = SIMCTL_RECORDER_OK;
    const struct driver *driver = recorder->driver;
    if (driver) status = driver->close(driver->context, text, sizeof text);
    if (recorder->take) status = take_close(recorder->take, text);
    status = tell_status(recorder, status, text, message, capacity);
    free(recorder);
    return status;
}
