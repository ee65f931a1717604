#include "run/program/inside.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <inttypes.h>
#include <link.h>
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "base/text.h"
#include "run/death.h"
#include "run/game.h"

enum { WORK_STACK_SIZE = 32 << 20 };

struct side {
    jmp_buf place;
    const void *stack;
    size_t stack_size;
    void *fake_stack; /* ASan's */
};

/* It has pages of its own, so that a watch on the game's stores never covers it. */
struct inside {
    struct driver driver;
    struct parcel *parcel;
    void (*work)(struct parcel *parcel, struct inside *inside);
    struct side game_side, work_side;
    ucontext_t beginning;
    /* The C library's own. The checked one refuses to go to another stack, and ASan's has the
     * kernel write to the game's, which may be under watch. */
    void (*jump)(jmp_buf place, int value);
    bool has_work_begun, is_in_game;

    struct driven_game opened;
    simctl_sim_def def;
    struct game *game; /* whose hook has let the game go on */
    void *state;
    const simctl_input *inputs; /* NULL once the playback is over */
    uint64_t own_tick;          /* as the game counts */
    bool has_started;
};

/* ASan has to be told of another stack, in a game that has it. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **fake_stack, const void *stack,
                                                          size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *fake_stack, const void **old_stack,
                                                           size_t *old_size);

static void arrive(void *fake_stack, struct side *from)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, &from->stack, &from->stack_size);
}

/* makecontext passes only ints. */
static void run_work(unsigned high, unsigned low)
{
    struct inside *inside = (struct inside *)(uintptr_t)((uint64_t)high << 32 | low);
    arrive(NULL, &inside->game_side);
    watch_leave(&inside->parcel->watch);
    inside->work(inside->parcel, inside);
    parcel_finish(inside->parcel);
}

static void begin_work(struct inside *inside)
{
    uint64_t address = (uintptr_t)inside;
    ucontext_t *context = &inside->beginning;
    inside->has_work_begun = true;
    getcontext(context);
    context->uc_stack = (stack_t){(void *)inside->work_side.stack, 0, WORK_STACK_SIZE};
    makecontext(context, (void (*)(void))run_work, 2, (unsigned)(address >> 32), (unsigned)address);
    setcontext(context);
}

/* Not swapcontext, which makes a system call, and would keep the game's floating-point mode from
 * the audit that watches it. */
static void change_sides(struct inside *inside)
{
    struct side *volatile own = inside->is_in_game ? &inside->game_side : &inside->work_side;
    struct side *volatile other = inside->is_in_game ? &inside->work_side : &inside->game_side;
    if (_setjmp(own->place) != 0) {
        arrive(own->fake_stack, other);
        return;
    }
    inside->is_in_game = !inside->is_in_game;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&own->fake_stack, other->stack, other->stack_size);
    if (!inside->has_work_begun) begin_work(inside);
    inside->jump(other->place, 1);
}

/* The game's side. */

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
    if (inside->is_in_game) change_sides(inside);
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
    inside->opened = *opened;
    inside->has_started = false;
    change_sides(inside);
    const simctl_match *played = &inside->game->match;
    simctl_match *match = opened->match;
    match->seed = played->seed;
    match->players = played->players;
    match->seat = played->seat;
    match->params = played->params;
    match->content = played->content;
    match->content_size = played->content_size;
    match->content_path = played->content_path;
    return true;
}

static uint64_t on_start(void *context, void *state)
{
    struct inside *inside = context;
    inside->state = state;
    inside->has_started = true;
    change_sides(inside);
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
    change_sides(context);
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
    enum { GUARD_SIZE = 1 << 16 };
    uint8_t *memory =
        mmap(NULL, GUARD_SIZE + WORK_STACK_SIZE + sizeof(struct inside), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    mprotect(memory, GUARD_SIZE, PROT_NONE);
    struct inside *inside = (void *)(memory + GUARD_SIZE + WORK_STACK_SIZE);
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
    void *jump = dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "_longjmp");
    if (!jump) return NULL;
    memcpy((void *)&inside->jump, (void *)&jump, sizeof jump);
    inside->parcel = parcel;
    inside->work = work;
    inside->work_side.stack = memory + GUARD_SIZE;
    inside->work_side.stack_size = WORK_STACK_SIZE;
    inside->is_in_game = true;
    return &inside->driver;
}

/* The work's side. */

static struct inside *inside_of(const simctl_match *match)
{
    struct game *game = (struct game *)match;
    struct inside *inside = game->module.context;
    inside->game = game;
    return inside;
}

static void hook_open(simctl_match *match)
{
    const simctl_match *offered = inside_of(match)->opened.match;
    match->world = offered->world;
    match->identity = offered->identity;
    match->tick_rate = offered->tick_rate;
}

static void hook_init(const simctl_match *match, void *state)
{
    struct inside *inside = inside_of(match);
    (void)state;
    if (inside->has_started) {
        on_fail(inside, SIMCTL_RECORDER_MISUSED, "a second match needs SIMCTL_RECORDER_REMATCH");
        return;
    }
    change_sides(inside);
    /* The game may have put in signal handlers of its own by now. */
    death_arm(inside->game->watch);
}

static void *own_state(const struct module *module)
{
    const struct inside *inside = module->context;
    /* A game with only a checksum need not have one. */
    return inside->state ? inside->state : module->context;
}

static void hook_tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct inside *inside = inside_of(match);
    (void)state;
    inside->inputs = inputs;
    change_sides(inside);
}

static void hook_release(const simctl_match *match, void *state)
{
    struct inside *inside = inside_of(match);
    (void)state;
    inside->inputs = NULL;
    if (inside->opened.flags & SIMCTL_RECORDER_REMATCH && !inside->game->failed)
        change_sides(inside);
}

/* The others are the game's own, which get the recorder's match. */

static void hook_describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    const struct inside *inside = inside_of(match);
    (void)state;
    inside->opened.def->describe(inside->opened.match, inside->state, visitor);
}

static size_t hook_save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    const struct driven_game *opened = &inside_of(match)->opened;
    return opened->def->save(opened->match, state, buffer, capacity);
}

static void hook_load(const simctl_match *match, void *state, const void *buffer, size_t size)
{
    const struct driven_game *opened = &inside_of(match)->opened;
    opened->def->load(opened->match, state, buffer, size);
}

static const char *hook_invariant(const simctl_match *match, const void *state)
{
    const struct driven_game *opened = &inside_of(match)->opened;
    return opened->def->invariant(opened->match, state);
}

static bool hook_accepts(const simctl_match *match, const void *input, size_t size)
{
    const struct driven_game *opened = &inside_of(match)->opened;
    return opened->def->accepts(opened->match, input, size);
}

static size_t hook_bot(const simctl_match *match, const void *state, uint32_t player,
                       uint64_t random, void *input)
{
    const struct driven_game *opened = &inside_of(match)->opened;
    return opened->def->bot(opened->match, state, player, random, input);
}

const simctl_sim_def *inside_def(struct inside *inside, struct module *module)
{
    const simctl_sim_def *own = inside->opened.def;
    simctl_sim_def *def = &inside->def;
    *def = *own;
    def->flags |= SIMCTL_SINGLETON;
    def->open = hook_open;
    def->init = hook_init;
    def->tick = hook_tick;
    def->release = hook_release;
    def->describe = own->describe ? hook_describe : NULL;
    def->save = own->save ? hook_save : NULL;
    def->load = own->load ? hook_load : NULL;
    def->invariant = own->invariant ? hook_invariant : NULL;
    def->accepts = own->accepts ? hook_accepts : NULL;
    def->bot = own->bot ? hook_bot : NULL;
    def->close = NULL;
    def->draw = NULL;
    module->context = inside;
    module->own_state = own_state;
    module->has_table = inside->opened.state_fields != NULL;
    module->plays_once = !(inside->opened.flags & SIMCTL_RECORDER_REMATCH);
    return def;
}

const char *inside_file(const struct inside *inside)
{
    Dl_info symbol;
    struct link_map *object = NULL;
    bool is_found = dladdr1(inside->opened.def->name, &symbol, (void **)&object, RTLD_DL_LINKMAP);
    return is_found && *object->l_name ? object->l_name : "/proc/self/exe";
}

const struct driven_game *inside_game(const struct inside *inside)
{
    return &inside->opened;
}
