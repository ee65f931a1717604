#include "lua/hooks.h"

#include <stdio.h>

/* Steered answers depend on these, and on the tick. */
enum moment { LOADING, OPENING, STARTING, TICKING, OTHER_MOMENT, MOMENT_COUNT };

/* Pushes a hook of the game's, and returns false if it has none. */
static bool push_hook(lua_State *L, const char *name)
{
    lua.getfield(L, VM_GLUE, "hooks");
    lua.getfield(L, -1, name);
    lua.replace(L, -2);
    if (lua.toboolean(L, -1)) return true;
    lua_drop(L, 1);
    return false;
}

static void push_state(lua_State *L)
{
    lua.getfield(L, VM_GLUE, "state");
}

static void call_glue(lua_State *L, const char *part, const char *function)
{
    vm_push_glue(L, part, function);
    lua.call(L, 0, 0);
}

/* Calls what push_hook pushed, with the match as one more argument, and leaves one result. */
static void call_hook(struct vm *vm, int arguments, enum moment moment)
{
    lua_State *L = vm->L;
    struct script *script = vm->script;
    const struct lua_steering *steering = &script->probe.steering;
    lua.getfield(L, VM_GLUE, "match");
    if (script->is_steered) {
        /* Every universe begins at the same moment, whenever it is made. */
        script->moment = (moment < TICKING ? 0 : *script->probe.tick * MOMENT_COUNT) + moment;
        script->draws = 0;
        if (moment >= TICKING) call_glue(L, "steer", "forget_seed");
    }
    script->is_ticking = moment == TICKING;
    if (script->watch) call_glue(L, "watch", "start");
    lua.call(L, arguments + 1, 1);
    if (script->watch) call_glue(L, "watch", "stop");
    if (steering->collects && moment == TICKING) lua.gc(L, LUA_COLLECT, 0);
    if (steering->lists_variables && moment == TICKING) call_glue(L, "variables", "scan");
    script->is_ticking = false;
}

static void set_number(lua_State *L, const char *key, double number)
{
    lua.pushnumber(L, number);
    lua.setfield(L, -2, key);
}

void work_open(struct vm *vm, void *context)
{
    const simctl_match *match = ((struct call *)context)->match;
    lua_State *L = vm->L;
    vm_push_glue(L, "game", "begin");
    lua.createtable(L, 0, 0);
    /* A Lua number holds 53 bits. */
    set_number(L, "seed", (double)((match->seed ^ match->seed >> 53) & ((1ULL << 53) - 1)));
    set_number(L, "players", match->players);
    set_number(L, "tick_rate", vm->script->game.def.tick_rate);
    if (match->seat >= 0) set_number(L, "seat", match->seat + 1);
    lua.pushlstring(L, match->content, match->content_size);
    lua.setfield(L, -2, "content");
    lua.pushstring(L, match->params);
    lua.call(L, 2, 0);
    if (push_hook(L, "open")) call_hook(vm, 0, OPENING);
    call_glue(L, "world", "take");
    if (vm->script->probe.steering.lists_variables) call_glue(L, "variables", "scan");
}

void work_close(struct vm *vm, void *context)
{
    (void)context;
    if (push_hook(vm->L, "close")) call_hook(vm, 0, OTHER_MOMENT);
}

static bool is_state(struct vm *vm)
{
    size_t size = 0;
    int type = lua.type(vm->L, -1);
    const struct shape *shape = type == LUA_CDATA ? shape_of_top(vm, vm->L, &size) : NULL;
    return type == LUA_TABLE || (shape && !shape_is_value(shape));
}

static void pop_state(struct vm *vm)
{
    lua_State *L = vm->L;
    int type = lua.type(L, -1);
    if (!is_state(vm))
        lua_raise(L, "it must return the state, as a table or an FFI struct, and returned %s%s",
                  type == LUA_NIL ? "" : "a ",
                  type == LUA_CDATA ? "pointer, reference or C number" : lua.typename(L, type));
    lua.setfield(L, VM_GLUE, "state");
}

void work_init(struct vm *vm, void *context)
{
    (void)context;
    const struct lua_steering *steering = &vm->script->probe.steering;
    if (!push_hook(vm->L, "init")) lua_raise(vm->L, "the game has taken its `init` away");
    call_hook(vm, 0, STARTING);
    pop_state(vm);
    if (steering->lists_variables || steering->is_baseline) call_glue(vm->L, "variables", "scan");
}

void work_release(struct vm *vm, void *context)
{
    if (vm->script->probe.steering.is_baseline) call_glue(vm->L, "variables", "scan");
    if (push_hook(vm->L, "release")) {
        push_state(vm->L);
        call_hook(vm, 1, OTHER_MOMENT);
    }
    work_close(vm, context);
}

void work_tick(struct vm *vm, void *context)
{
    const struct call *call = context;
    lua_State *L = vm->L;
    push_state(L);
    if (!push_hook(L, "tick")) lua_raise(L, "the game has taken its `tick` away");
    lua.pushvalue(L, 1);
    lua.createtable(L, (int)call->match->players, 0);
    for (uint32_t seat = 0; seat < call->match->players; seat++) {
        const simctl_input *input = &call->inputs[seat];
        input_push(vm, input->data, input->size, input->absent);
        lua.rawseti(L, -2, (int)seat + 1);
    }
    call_hook(vm, 2, TICKING);
    /* Otherwise a game that makes a new state each tick would seem to stand still, and pass. */
    if (is_state(vm) && lua.topointer(L, -1) != lua.topointer(L, 1))
        lua_raise(L, "it returned an object that is not the state; change the state in place, and "
                     "return nothing");
}

/* Pushes what a hook makes of the state, in a table of its own unless it can stand alone. */
static bool push_view(struct vm *vm, const char *hook, bool is_boxed)
{
    lua_State *L = vm->L;
    if (!push_hook(L, hook)) return false;
    push_state(L);
    call_hook(vm, 1, OTHER_MOMENT);
    if (lua.type(L, -1) == LUA_NIL) lua_raise(L, "the game's `%s` returned nothing", hook);
    if (!is_boxed && is_state(vm)) return true;
    lua.createtable(L, 0, 1);
    lua.insert(L, -2);
    lua.setfield(L, -2, "saved");
    return true;
}

void work_describe(struct vm *vm, void *context)
{
    const struct call *call = context;
    struct graph *graph = &vm->script->graph;
    if (!push_view(vm, "describe", false) && !push_view(vm, "save", false)) push_state(vm->L);
    graph_take(graph, vm, vm->L, 1);
    graph_drop_garbage(graph);
    graph_find_homes(graph, vm->script->game.def.ignore);
    graph_describe(graph, call->visitor);
    graph_release(graph);
}

static bool carries_variables(const struct script *script)
{
    for (size_t i = 0; i < LUA_LISTED / 64; i++)
        if (script->probe.steering.carried.words[i]) return true;
    return false;
}

void work_save(struct vm *vm, void *context)
{
    struct call *call = context;
    struct graph *graph = &vm->script->graph;
    bool carries = carries_variables(vm->script);
    if (!push_view(vm, "save", true)) push_state(vm->L);
    if (carries) {
        vm_push_glue(vm->L, "variables", "gather");
        lua.call(vm->L, 0, 1);
    }
    graph_take(graph, vm, vm->L, 1 + carries);
    call->size = graph_save(graph, call->out, call->size);
    graph_release(graph);
}

void work_load(struct vm *vm, void *context)
{
    enum { OLD_STATE = 1, SAVED, VARIABLES };
    const struct call *call = context;
    lua_State *L = vm->L;
    push_state(L);
    bool has_hook = push_hook(L, "load");
    lua.settop(L, OLD_STATE);
    /* The state stays the same object, since a game may keep it in a variable too. */
    graph_load(vm, call->in, call->size, has_hook || vm_name_of_top(L) ? 0 : OLD_STATE, 2);
    if (carries_variables(vm->script)) {
        vm_push_glue(L, "variables", "scatter");
        lua.pushvalue(L, VARIABLES);
        lua.call(L, 1, 0);
    }
    lua.settop(L, SAVED);
    if (push_hook(L, "load")) {
        lua.pushvalue(L, OLD_STATE);
        lua.getfield(L, SAVED, "saved");
        call_hook(vm, 2, OTHER_MOMENT);
        if (lua.type(L, -1) == LUA_NIL) return;
    }
    pop_state(vm);
}

void work_invariant(struct vm *vm, void *context)
{
    struct call *call = context;
    lua_State *L = vm->L;
    if (!push_hook(L, "invariant")) return;
    push_state(L);
    call_hook(vm, 1, OTHER_MOMENT);
    /* `return a == b` is not taken for a rule that holds either way. */
    if (lua.type(L, -1) != LUA_NIL && lua.type(L, -1) != LUA_STRING)
        lua_raise(L, "it must return nil, or the broken rule as a string, and returned a %s",
                  lua.typename(L, lua.type(L, -1)));
    call->answer = lua.type(L, -1) == LUA_STRING;
    if (call->answer) snprintf(call->text, sizeof call->text, "%s", lua.tolstring(L, -1, NULL));
}

void work_accepts(struct vm *vm, void *context)
{
    struct call *call = context;
    if (!push_hook(vm->L, "accepts")) return;
    input_push(vm, call->in, call->size, false);
    call_hook(vm, 1, OTHER_MOMENT);
    call->answer = lua.toboolean(vm->L, -1);
}

void work_bot(struct vm *vm, void *context)
{
    struct call *call = context;
    lua_State *L = vm->L;
    if (push_hook(L, "bot")) {
        push_state(L);
        lua.pushnumber(L, call->player + 1);
        vm_push_glue(L, "game", "dice");
        lua.pushnumber(L, (uint32_t)(call->random >> 32));
        lua.pushnumber(L, (uint32_t)call->random);
        lua.call(L, 2, 1);
        call_hook(vm, 3, OTHER_MOMENT);
    } else {
        lua.pushnil(L);
    }
    call->size = input_take(vm, 1, call->out);
}

void work_draw(struct vm *vm, void *context)
{
    const struct call *call = context;
    lua_State *L = vm->L;
    if (!push_hook(L, "draw")) return;
    push_state(L);
    vm_push_glue(L, "canvas", "open");
    lua.pushlightuserdata(L, call->canvas);
    lua.call(L, 1, 1);
    call_hook(vm, 2, OTHER_MOMENT);
    call_glue(L, "canvas", "close");
}
