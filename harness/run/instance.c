#include "run/instance.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/process.h"
#include "run/child.h"

static struct problem *problem_of(const struct instance *instance)
{
    return &instance->game->watch->result.problem;
}

bool game_has_snapshots(const struct game *game)
{
    return game->module.copies_state || (game->module.def.save && game->module.def.load);
}

static bool copy_struct(const struct instance *instance, struct buffer *out)
{
    /* On AMD's CPUs, memcpy is 15 times slower between places that lie 16 bytes apart in their
     * pages, as malloc's do at times. So the copy is aligned as the state is. */
    enum { ALIGNMENT = 64 };
    size_t size = instance->game->build.state_size;
    if (out->capacity < size) {
        buffer_free(out);
        size_t room = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        if ((out->data = aligned_alloc(ALIGNMENT, room)) != NULL) out->capacity = room;
    }
    out->size = 0;
    return buffer_append(out, instance->state, size) || FAIL_MEMORY(problem_of(instance));
}

bool instance_snapshot(const struct instance *instance, struct snapshot *snapshot)
{
    snapshot->address = (uintptr_t)instance->state;
    if (instance->game->module.copies_state) return copy_struct(instance, &snapshot->bytes);
    return game_save(instance->game, instance->state, &snapshot->bytes);
}

bool instance_restore(const struct instance *instance, const struct snapshot *snapshot)
{
    struct game *game = instance->game;
    if (!game->module.copies_state)
        return game_load_saved(game, instance->state, snapshot->bytes.data, snapshot->bytes.size);
    memcpy(instance->state, snapshot->bytes.data, snapshot->bytes.size);
    if (snapshot->address != (uintptr_t)instance->state)
        flat_relocate(&game->flat, instance->state, snapshot->address);
    return true;
}

static bool describe(void *context, simctl_visitor *visitor)
{
    const struct instance *instance = context;
    return game_describe(instance->game, instance->state, visitor);
}

static bool save(void *context, struct buffer *out)
{
    const struct instance *instance = context;
    return game_save(instance->game, instance->state, out);
}

/* In some games saving changes the state, and a replay takes no keyframes. So a fork does the
 * saving, and the match never feels it. Returns false if that did not work out. */
static bool save_in_fork(struct instance *instance, struct buffer *out)
{
    int ends[2];
    if (!has_one_thread() || pipe(ends) != 0) return false;
    fflush(stdout);
    pid_t saver = process_fork();
    if (saver == 0) {
        FILE *to_parent = fdopen(ends[1], "wb");
        _exit(!(to_parent && save(instance, out) &&
                fwrite(out->data, 1, out->size, to_parent) == out->size && fflush(to_parent) == 0));
    }
    close(ends[1]);
    /* If the fork hangs, this process's own stack would only mislead. */
    sigset_t where;
    sigemptyset(&where);
    sigaddset(&where, SIGNAL_WHERE);
    sigprocmask(SIG_BLOCK, &where, NULL);
    out->size = 0;
    for (ssize_t got = 1; saver > 0 && got > 0 && buffer_reserve(out, 1 << 16);) {
        got = TEMP_FAILURE_RETRY(read(ends[0], out->data + out->size, out->capacity - out->size));
        if (got > 0) out->size += (size_t)got;
    }
    close(ends[0]);
    sigprocmask(SIG_UNBLOCK, &where, NULL);
    int status = 1;
    return saver > 0 && TEMP_FAILURE_RETRY(waitpid(saver, &status, 0)) == saver && status == 0 &&
           !out->failed;
}

static bool keyframe(void *context, struct buffer *out)
{
    struct instance *instance = context;
    struct game *game = instance->game;
    if (!game->module.copies_state) {
        if (save_in_fork(instance, out)) return true;
        /* A `fail` in the fork has set the verdict. A crash will now happen where it is reported.
         */
        game->failed = problem_of(instance)->verdict == VERDICT_CRASHED;
        return !game->failed && save(instance, out);
    }
    if (!copy_struct(instance, out)) return false;
    if (flat_detach(&game->flat, instance->state, out->data))
        flat_image(&game->flat, out->data, out->data);
    else
        out->size = 0;
    return true;
}

static bool load_keyframe(void *context, const uint8_t *data, size_t size)
{
    const struct instance *instance = context;
    struct game *game = instance->game;
    if (!game->module.copies_state) return game_load_saved(game, instance->state, data, size);
    if (size != game->build.state_size)
        return FAIL(problem_of(instance), VERDICT_UNUSABLE,
                    "a keyframe is not of this build's size");
    flat_attach(&game->flat, memcpy(instance->state, data, size));
    return true;
}

struct subject instance_subject(struct instance *instance)
{
    const struct game *game = instance->game;
    return (struct subject){.build = &game->build,
                            .state = instance->state,
                            .context = instance,
                            .describe = game->module.def.describe ? describe : NULL,
                            .save = game->module.def.save ? save : NULL,
                            .keyframe = game_has_snapshots(game) ? keyframe : NULL,
                            .load_keyframe = game_has_snapshots(game) ? load_keyframe : NULL};
}

static size_t bot(void *context, uint32_t player, uint64_t random, void *input)
{
    const struct instance *instance = context;
    return game_bot(instance->game, instance->state, player, random, input);
}

static bool accepts(void *context, const void *input, size_t size)
{
    const struct instance *instance = context;
    return game_accepts(instance->game, input, size);
}

struct feed *instance_feed(struct instance *instance, const struct scenario *scenario,
                           struct feed_def *def)
{
    const struct game *game = instance->game;
    *def = (struct feed_def){.scenario = scenario,
                             .seed = game->build.seed,
                             .players = game->build.players,
                             .input_size = game->build.input_size,
                             .variable_input = game->build.variable_input,
                             .input_layout = &game->build.input_layout,
                             .context = instance,
                             .bot = game->module.def.bot ? bot : NULL,
                             .accepts = game->module.def.accepts ? accepts : NULL};
    return feed_open(def, problem_of(instance));
}
