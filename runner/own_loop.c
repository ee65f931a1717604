/* The runner for a game with its own main: a driver for its recorder, in place of runner/main.c.
 *
 * The program's arguments are the game's, so the runner's come as the first line of standard input.
 * The program ends with the playback.
 */
#include <stdlib.h>
#include <string.h>

#include "embed/loader.h"
#include "embed/playback.h"
#include "runner/answer.h"
#include "runner/piped.h"

enum { LONGEST_CALL = 256, MOST_CALL_WORDS = 16 };

/* There is one, since there is one standard input; and an exit handler gets no context. */
static struct {
    struct playback_driver *playback;
    struct driver inner;
    struct pipeline pipeline;
} only;

static void end_program(void)
{
    rerun_finish(&only.playback->rerun);
    simctl_piped_end(&only.playback->result);
    _Exit(0);
}

static bool read_call(struct call *call, struct problem *problem)
{
    char line[LONGEST_CALL] = "";
    char *words[MOST_CALL_WORDS + 1] = {0};
    char *at = fgets(line, sizeof line, stdin);
    for (int count = 0; at && *at && count < MOST_CALL_WORDS; count++) {
        words[count] = at;
        at += strcspn(at, " \n");
        if (*at) *at++ = '\0';
    }
    return (simctl_call_parse(call, words) && call->is_piped) ||
           FAIL(problem, VERDICT_ERROR,
                "the game has read its standard input, or the run prefix does not pass that on");
}

static bool open_piped(void *context, const struct driven_game *game)
{
    struct playback_driver *playback = context;
    struct call call;
    if (!read_call(&call, &playback->result.problem)) end_program();
    playback->rerun.def = call.def;
    if (!playback_load(playback, game) ||
        !simctl_piped_open(&only.pipeline, &playback->rerun, &call) ||
        !playback_open_match(playback))
        end_program();
    /* A game may return from main after its last tick, and never close the recorder. */
    atexit(end_program);
    return true;
}

static const simctl_input *begin_piped_tick(void *context, uint64_t tick)
{
    const simctl_input *inputs = only.inner.begin_tick(context, tick);
    if (!inputs) end_program();
    simctl_running_tick = tick;
    return inputs;
}

static void fail_piped(void *context, simctl_recorder_status status, const char *message)
{
    only.inner.fail(context, status, message);
    end_program();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is the driver's */
static simctl_recorder_status close_piped(void *context, char *message, size_t capacity)
{
    (void)context, (void)message, (void)capacity;
    end_program();
    return SIMCTL_RECORDER_OK;
}

const struct driver *simctl_linked_driver(void)
{
    if (only.playback) {
        host_fail(&only.playback->host, only.playback->rerun.tick, "it opened a second recorder");
        end_program();
    }
    simctl_piped_begin();
    only.playback = playback_new(NULL, NULL);
    if (!only.playback) return NULL;
    struct driver *driver = &only.playback->driver;
    only.inner = *driver;
    driver->open = open_piped;
    driver->begin_tick = begin_piped_tick;
    driver->fail = fail_piped;
    driver->close = close_piped;
    return driver;
}
