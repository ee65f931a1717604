/* The hooks that simctl calls, and the life of a match's universes. */
#include "lua/adapter.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lua/hooks.h"

struct world {
    struct vm *spare;  /* opened, and not yet an instance */
    struct vm *newest; /* of the instances */
    char *identity;
    char broken_rule[LUA_MESSAGE_SIZE];
};

struct instance {
    struct vm *vm;
};

/* A hook has no other way to be given these. */
static struct {
    struct script script;
    struct vm *loaded; /* the universe that the definition came from, until a match takes it */
    bool is_loaded, has_failed;
    struct lua_stack *interrupted;
} process;

static void fail(const simctl_match *match)
{
    process.has_failed = true;
    match->fail(match, process.script.error);
    process.has_failed = false;
}

/* A call's text is large, and is left unset. */
static struct call *begin_call(struct call *call, const simctl_match *match)
{
    memset(call, 0, offsetof(struct call, text));
    call->match = match;
    return call;
}

static bool run(struct vm *vm, hook_work *work, struct call *call)
{
    if (vm->has_failed) return false;
    if (vm_run(vm, work, call)) return true;
    fail(call->match);
    return false;
}

static struct vm *vm_in(const void *state)
{
    return ((const struct instance *)state)->vm;
}

static struct vm *open_universe(const simctl_match *match, const char *identity)
{
    struct call call;
    struct vm *vm = process.loaded ? process.loaded : vm_new(&process.script);
    process.loaded = NULL;
    if (!vm) {
        fail(match);
        return NULL;
    }
    vm->identity = identity;
    if (run(vm, work_open, begin_call(&call, match))) return vm;
    vm_free(vm);
    return NULL;
}

struct contents {
    char *identity;
    bool may_grow;
    double tick_rate;
};

static void list_contents(struct vm *vm, void *context)
{
    struct contents *contents = context;
    vm_push_glue(vm->L, "files", "identity");
    lua.call(vm->L, 0, 2);
    free(contents->identity);
    contents->identity = strdup(lua.tolstring(vm->L, 1, NULL));
    if (!contents->identity) lua_raise(vm->L, "not enough memory");
    contents->may_grow = lua.toboolean(vm->L, 2);
    vm_push_glue(vm->L, "game", "tick_rate");
    lua.call(vm->L, 0, 1);
    contents->tick_rate = lua.tonumber(vm->L, -1);
}

/* Where a game computes the names of its modules, only running `init` shows which it needs. If that
 * fails, it will again, where it is reported. */
static bool rehearse(const simctl_match *match, struct contents *contents)
{
    struct call call;
    struct vm *vm = open_universe(match, NULL);
    if (!vm) return false;
    bool has_state = vm_run(vm, work_init, begin_call(&call, match));
    vm_run(vm, list_contents, contents);
    if (has_state) vm_run(vm, work_release, &call);
    vm_free(vm);
    return true;
}

static void open_match(simctl_match *match)
{
    struct contents contents = {0};
    struct world *world = calloc(1, sizeof *world);
    if (!world) {
        match->fail(match, "not enough memory");
        return;
    }
    world->spare = open_universe(match, NULL);
    bool is_listed = world->spare && vm_run(world->spare, list_contents, &contents);
    if (world->spare && !is_listed) fail(match);
    if (!is_listed || (contents.may_grow && !rehearse(match, &contents))) {
        vm_free(world->spare);
        free(contents.identity);
        free(world);
        return;
    }
    match->identity = world->spare->identity = world->identity = contents.identity;
    match->tick_rate = contents.tick_rate;
    match->world = world;
}

static void close_match(simctl_match *match)
{
    struct call call;
    struct world *world = match->world;
    if (world->spare) run(world->spare, work_close, begin_call(&call, match));
    vm_free(world->spare);
    free(world->identity);
    free(world);
}

static void init(const simctl_match *match, void *state)
{
    struct call call;
    struct world *world = match->world;
    struct vm *vm = world->spare ? world->spare : open_universe(match, world->identity);
    world->spare = NULL;
    if (!vm || !run(vm, work_init, begin_call(&call, match))) {
        vm_free(vm);
        return;
    }
    vm->older = world->newest;
    world->newest = ((struct instance *)state)->vm = vm;
}

static void release(const simctl_match *match, void *state)
{
    struct call call;
    struct vm *vm = vm_in(state);
    struct vm **link = &((struct world *)match->world)->newest;
    while (*link && *link != vm) link = &(*link)->older;
    if (!*link) return;
    *link = vm->older;
    run(vm, work_release, begin_call(&call, match));
    vm_free(vm);
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct call call;
    begin_call(&call, match)->inputs = inputs;
    run(vm_in(state), work_tick, &call);
}

static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    struct call call;
    begin_call(&call, match)->visitor = visitor;
    run(vm_in(state), work_describe, &call);
}

static size_t save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    struct call call;
    begin_call(&call, match)->out = buffer;
    call.size = capacity;
    return run(vm_in(state), work_save, &call) ? call.size : 0;
}

static void load(const simctl_match *match, void *state, const void *buffer, size_t size)
{
    struct call call;
    begin_call(&call, match)->in = buffer;
    call.size = size;
    run(vm_in(state), work_load, &call);
}

static const char *invariant(const simctl_match *match, const void *state)
{
    struct call call;
    struct world *world = match->world;
    if (!run(vm_in(state), work_invariant, begin_call(&call, match)) || !call.answer) return NULL;
    return memcpy(world->broken_rule, call.text, strlen(call.text) + 1);
}

static bool accepts(const simctl_match *match, const void *input, size_t size)
{
    struct call call;
    struct world *world = match->world;
    if (!world->newest && !world->spare) world->spare = open_universe(match, world->identity);
    struct vm *vm = world->newest ? world->newest : world->spare;
    begin_call(&call, match)->in = input;
    call.size = size;
    return !vm || !run(vm, work_accepts, &call) || call.answer;
}

static size_t bot(const simctl_match *match, const void *state, uint32_t player, uint64_t random,
                  void *input)
{
    struct call call;
    begin_call(&call, match)->out = input;
    call.player = player;
    call.random = random;
    return run(vm_in(state), work_bot, &call) ? call.size : 0;
}

static void draw(const simctl_match *match, const void *state, simctl_canvas *canvas)
{
    struct call call;
    begin_call(&call, match)->canvas = canvas;
    run(vm_in(state), work_draw, &call);
}

/* These read the table at the bottom of the stack. A text lasts as long as the process. */

static const char *text_of(lua_State *L, const char *key)
{
    lua.getfield(L, 1, key);
    const char *text = lua.tolstring(L, -1, NULL);
    const char *copy = text ? strdup(text) : NULL;
    if (text && !copy) lua_raise(L, "not enough memory");
    lua_drop(L, 1);
    return copy;
}

static double number_of(lua_State *L, const char *key)
{
    lua.getfield(L, 1, key);
    double number = lua.tonumber(L, -1);
    lua_drop(L, 1);
    return number;
}

static void define(struct vm *vm, void *context)
{
    (void)context;
    lua_State *L = vm->L;
    struct lua_game *game = &vm->script->game;
    vm_push_glue(L, "game", "define");
    lua.call(L, 0, 2);
    size_t most_bytes = (size_t)number_of(L, "most_bytes");
    game->def = (simctl_sim_def){.abi = SIMCTL_ABI,
                                 .flags = most_bytes ? SIMCTL_VARIABLE_INPUT : 0,
                                 .name = text_of(L, "name"),
                                 .version = text_of(L, "version"),
                                 .tick_rate = number_of(L, "tick_rate"),
                                 .max_players = (uint32_t)number_of(L, "max_players"),
                                 .state_size = sizeof(struct instance),
                                 .input_size = most_bytes,
                                 .ignore = text_of(L, "ignore"),
                                 .open = open_match,
                                 .close = close_match,
                                 .init = init,
                                 .tick = tick,
                                 .release = release,
                                 .describe = describe,
                                 .save = number_of(L, "has_snapshots") > 0 ? save : NULL,
                                 .load = number_of(L, "has_snapshots") > 0 ? load : NULL,
                                 .invariant = number_of(L, "invariant") > 0 ? invariant : NULL,
                                 .accepts = number_of(L, "accepts") > 0 ? accepts : NULL,
                                 .bot = number_of(L, "bot") > 0 ? bot : NULL,
                                 .draw = number_of(L, "draw") > 0 ? draw : NULL};
    game->build = text_of(L, "build");
    game->runtime = text_of(L, "runtime");
    input_declare(vm, 2);
}

bool lua_is_installed(char *error, size_t capacity)
{
    return lua_api_open(error, capacity);
}

const struct lua_game *lua_game_load(const char *path, char *error, size_t capacity)
{
    struct script *script = &process.script;
    const char *slash = strrchr(path, '/');
    char folder[PATH_MAX];
    if (process.is_loaded) return &script->game;
    snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash - path + 1) : 1,
             slash ? path : ".");
    script->file = strdup(slash ? slash + 1 : path);
    if (!script->file || !realpath(folder, script->folder) ||
        strlen(script->folder) + 2 > sizeof script->folder) {
        snprintf(error, capacity, "its folder cannot be read");
        return NULL;
    }
    memcpy(script->folder + strlen(script->folder), "/", 2);
    process.loaded = vm_new(script);
    process.is_loaded = process.loaded && vm_run(process.loaded, define, NULL);
    snprintf(error, capacity, "%s", script->error);
    return process.is_loaded ? &script->game : NULL;
}

void lua_game_host(const struct lua_host *host)
{
    process.script.host = host;
}

void lua_game_steer(const struct lua_probe *probe)
{
    process.script.is_steered = true;
    process.script.probe = *probe;
}

void lua_game_watch(const struct lua_watch *watch)
{
    process.script.watch = watch;
}

void lua_game_stack(struct lua_stack *stack)
{
    const struct script *script = &process.script;
    stack->count = 0;
    if (process.has_failed)
        *stack = script->error_stack;
    else if (script->running)
        stack->count = vm_frames(script, script->running->L, 0, false, stack->frames, LUA_FRAMES);
    stack->is_error = process.has_failed;
}

static void on_interrupt(lua_State *L, struct lua_debug *debug)
{
    (void)debug;
    struct lua_stack *stack = process.interrupted;
    stack->count = vm_frames(&process.script, L, 0, false, stack->frames, LUA_FRAMES);
    raise(SIGKILL);
}

bool lua_game_interrupt(struct lua_stack *stack)
{
    const struct script *script = &process.script;
    if (!script->running) return false;
    stack->count = 0;
    process.interrupted = stack;
    lua.sethook(script->running->L, on_interrupt, LUA_HOOK_COUNT, 1);
    return true;
}
