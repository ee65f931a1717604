/* The game's side: the driver that its recorder calls. */
#include <inttypes.h>

#include "base/text.h"
#include "run/death.h"
#include "run/program/sides.h"

static void on_fail(void *context, simctl_recorder_status status, const char *message)
{
    struct inside *inside = context;
    struct game *game = inside->game;
    struct watch *watch = &inside->parcel->watch;
    if (game && status == SIMCTL_RECORDER_GAME_FAILED) {
        game->match.fail(&game->match, message);
    } else {
        char text[MESSAGE_SIZE] = "the game uses the recorder wrongly: ";
        text_append(text, sizeof text, "%s", message);
        death_verdict(game ? game->watch : watch, VERDICT_UNUSABLE, text);
        if (!game) parcel_finish(inside->parcel);
        game->failed = true;
    }
    /* The game is never let go on again. */
    if (inside->is_in_game) sides_change(inside);
}

/* It ends in a jump, so that its own frame is filled too. */
static bool fill_game_stack(void *context)
{
    const struct inside *inside = context;
    const struct hook_guard *guard = inside->game->guard;
    if (!guard || !guard->fill_stack) return true;
    return guard->fill_stack(guard->stack_fill);
}

static bool on_open(void *context, const struct driven_game *opened)
{
    struct inside *inside = context;
    __builtin_unwind_init(); /* a search for leaks finds the registers on the stack */
    inside->game_frame = __builtin_frame_address(0);
    inside->opened = *opened;
    inside->has_started = false;
    sides_change(inside);
    match_take_played(opened->match, &inside->game->match);
    return true;
}

static uint64_t on_start(void *context, void *state)
{
    struct inside *inside = context;
    inside->state = state;
    inside->has_started = true;
    sides_change(inside);
    uint64_t next_tick = inside->game->watch->tick;
    inside->own_tick = next_tick - (inside->inputs && next_tick > 0);
    return inside->own_tick;
}

/* After a snapshot is restored, a count in the state has jumped, and one outside it has not. */
static const simctl_input *on_begin_tick(void *context, uint64_t tick)
{
    struct inside *inside = context;
    uint64_t due = inside->game->watch->tick;
    if (inside->inputs && tick != due && tick != inside->own_tick + 1) {
        char text[MESSAGE_SIZE] = "";
        text_append(text, sizeof text,
                    "it began tick %" PRIu64 " where tick %" PRIu64
                    " was due; ticks count from 1, and a playback never rolls back",
                    tick, due);
        on_fail(inside, SIMCTL_RECORDER_MISUSED, text);
    }
    inside->own_tick = tick;
    return inside->inputs;
}

static void on_end_tick(void *context)
{
    sides_change(context);
}

static void on_note(void *context, const char *text)
{
    const struct inside *inside = context;
    result_note(inside->game ? &inside->game->watch->result : &inside->parcel->watch.result, "%s",
                text);
}

static simctl_recorder_status on_status(void *context, char *message, size_t capacity)
{
    (void)context, (void)message, (void)capacity;
    return SIMCTL_RECORDER_OK;
}

static simctl_recorder_status on_close(void *context, char *message, size_t capacity)
{
    struct inside *inside = context;
    if (inside->game && !inside->has_started) {
        on_fail(inside, SIMCTL_RECORDER_MISUSED, "it closed the recorder before it started it");
    } else if (inside->game && inside->inputs) {
        inside->game->has_left_loop = true;
        on_fail(inside, SIMCTL_RECORDER_GAME_FAILED,
                "it left its loop; in a playback, go on until simctl_recorder_begin_tick returns "
                "false");
    }
    return on_status(context, message, capacity);
}

const struct driver *inside_open(struct parcel *parcel,
                                 void (*work)(struct parcel *parcel, struct inside *inside))
{
    struct inside *inside = sides_new();
    if (!inside) return NULL;
    inside->driver = (struct driver){.context = inside,
                                     .open = on_open,
                                     .start = on_start,
                                     .begin_tick = on_begin_tick,
                                     .enter_tick = fill_game_stack,
                                     .end_tick = on_end_tick,
                                     .fail = on_fail,
                                     .note = on_note,
                                     .status = on_status,
                                     .close = on_close};
    inside->parcel = parcel;
    inside->work = work;
    return &inside->driver;
}
