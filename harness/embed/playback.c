#include "embed/playback.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "embed/take.h"

enum { PLAYBACK_FLUSH_TICKS = 60 };

bool playback_load(struct playback_driver *playback, const struct driven_game *game)
{
    playback->host.def = game->def;
    playback->host.match = game->match;
    playback->rerun.def.lean |= (game->flags & SIMCTL_RECORDER_LEAN) != 0;
    return host_load(&playback->host, game->state_fields, game->input_fields);
}

bool playback_open_match(struct playback_driver *playback)
{
    return rerun_open(&playback->rerun) && rerun_check_identity(&playback->rerun);
}

static bool cannot_write_hashes(int error, struct problem *problem)
{
    return FAIL(problem, VERDICT_ERROR, "cannot write to `path`: %s", strerror(error));
}

static bool write_hashes(void *context, const void *data, size_t size, struct problem *problem)
{
    struct platform_file *file = context;
    int error = file->is_open ? platform_write(file, data, size) : 0;
    return !error || cannot_write_hashes(error, problem);
}

static bool open_played(struct playback_driver *playback, struct problem *problem)
{
    struct platform_path *path = platform_path_of(playback->in_path, "");
    if (!path) return FAIL_MEMORY(problem);
    playback->in = platform_open_stream(path);
    int error = errno;
    free(path);
    playback->rerun.def.in = stdio_source(playback->in);
    return playback->in || FAIL(problem, VERDICT_UNUSABLE, "cannot open %s: %s", playback->in_path,
                                strerror(error));
}

static bool open_hashes(struct playback_driver *playback, struct problem *problem)
{
    playback->rerun.def.out = (struct sink){&playback->out, write_hashes};
    if (!playback->out_path) return true;
    struct platform_path *path = platform_path_of(playback->out_path, "");
    if (!path) return FAIL_MEMORY(problem);
    int error = platform_open(&playback->out, path, false);
    free(path);
    return !error || cannot_write_hashes(error, problem);
}

static bool drive_open(void *context, const struct driven_game *game)
{
    struct playback_driver *playback = context;
    struct problem *problem = &playback->result.problem;
    playback->rerun.def.flush_ticks = PLAYBACK_FLUSH_TICKS;
    return playback->rerun.is_going =
               playback_load(playback, game) && open_played(playback, problem) &&
               playback_open_match(playback) && open_hashes(playback, problem);
}

static uint64_t drive_start(void *context, void *state)
{
    struct playback_driver *playback = context;
    playback->host.state = state;
    rerun_start(&playback->rerun);
    return playback->rerun.tick;
}

static const simctl_input *drive_begin_tick(void *context, uint64_t tick)
{
    struct playback_driver *playback = context;
    const simctl_input *inputs = rerun_inputs(&playback->rerun);
    (void)tick;
    if (!inputs) rerun_finish(&playback->rerun);
    return inputs;
}

static void drive_end_tick(void *context)
{
    rerun_ticked(&((struct playback_driver *)context)->rerun);
}

static void drive_fail(void *context, simctl_recorder_status status, const char *message)
{
    struct playback_driver *playback = context;
    if (status == SIMCTL_RECORDER_GAME_FAILED) {
        host_fail(&playback->host, playback->rerun.tick, message);
        return;
    }
    playback->host.failed = true;
    problem_set(&playback->result.problem, VERDICT_UNUSABLE,
                "the game uses the recorder wrongly: %s", message);
}

static void drive_note(void *context, const char *text)
{
    result_note(&((struct playback_driver *)context)->result, "%s", text);
}

static simctl_recorder_status drive_status(void *context, char *message, size_t capacity)
{
    const struct result *result = &((struct playback_driver *)context)->result;
    enum verdict verdict = result->problem.verdict;
    if (verdict == VERDICT_PASS) return SIMCTL_RECORDER_OK;
    text_copy(message, capacity, result->problem.message);
    if (verdict == VERDICT_ERROR) return status_of_problem(&result->problem);
    if (verdict == VERDICT_CRASHED || verdict == VERDICT_INVARIANT)
        return SIMCTL_RECORDER_GAME_FAILED;
    if (verdict != VERDICT_DIVERGED) return SIMCTL_RECORDER_CANNOT_PLAY;
    const struct difference *first = result->fields.items;
    if (result->fields.count > 0 && result->fields_tick <= result->tick)
        text_append(message, capacity, ": %s is %s, not %s", first->path, first->values[1].text,
                    first->values[0].text);
    return SIMCTL_RECORDER_DIVERGED;
}

static simctl_recorder_status drive_close(void *context, char *message, size_t capacity)
{
    struct playback_driver *playback = context;
    struct problem *problem = &playback->result.problem;
    rerun_finish(&playback->rerun);
    int error = platform_close(&playback->out);
    if (error && problem->verdict == VERDICT_PASS) cannot_write_hashes(error, problem);
    simctl_recorder_status status = drive_status(playback, message, capacity);
    if (playback->in) fclose(playback->in);
    rerun_free(&playback->rerun);
    host_free(&playback->host);
    free(playback);
    return status;
}

struct playback_driver *playback_new(const char *in_path, const char *out_path)
{
    struct playback_driver *playback = calloc(1, sizeof *playback);
    if (!playback) return NULL;
    playback->driver = (struct driver){.context = playback,
                                       .open = drive_open,
                                       .start = drive_start,
                                       .begin_tick = drive_begin_tick,
                                       .end_tick = drive_end_tick,
                                       .fail = drive_fail,
                                       .note = drive_note,
                                       .status = drive_status,
                                       .close = drive_close};
    playback->host = (struct host){.result = &playback->result, .has_own_loop = true};
    playback->rerun = (struct rerun){.host = &playback->host, .def.last_tick = UINT64_MAX};
    playback->in_path = in_path;
    playback->out_path = out_path;
    return playback;
}
