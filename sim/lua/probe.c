/* What glue/steer.lua, glue/variables.lua and glue/watch.lua ask of the probe, and tell it. */
#include <stdio.h>
#include <string.h>

#include "lua/vm.h"

const char *lua_source_name(enum lua_source source)
{
    static const char *const names[LUA_SOURCE_COUNT] = {"pairs",          "next",     "math.random",
                                                        "os.time",        "os.clock", "os.date",
                                                        "collectgarbage", "tostring"};
    return names[source];
}

static bool needs_sites(const struct lua_steering *steering)
{
    for (size_t i = 0; i < LUA_LISTED / 64; i++)
        if (steering->steady.words[i]) return true;
    return steering->is_baseline;
}

/* steering(): the order, the answer, whether those depend on the site, and whether to compile at
 * once. */
static int native_steering(lua_State *L)
{
    const struct lua_steering *steering = &vm_of(L)->script->probe.steering;
    lua.pushnumber(L, steering->order);
    lua.pushnumber(L, steering->answer);
    lua.pushboolean(L, needs_sites(steering));
    lua.pushboolean(L, steering->jit == LUA_JIT_EAGER);
    return 4;
}

/* is_steady(source): is the game's line that calls it left alone? */
static int native_is_steady(lua_State *L)
{
    const struct script *script = vm_of(L)->script;
    struct lua_survey *survey = script->probe.survey;
    struct lua_site site = {.source = (enum lua_source)lua.tonumber(L, 1)};
    uint32_t count = survey->site_count < LUA_LISTED ? survey->site_count : LUA_LISTED;
    uint32_t i = 0;
    vm_frames(script, L, 1, true, &site.place, 1);
    while (i < count && (survey->sites[i].place.line != site.place.line ||
                         survey->sites[i].source != site.source ||
                         strcmp(survey->sites[i].place.file, site.place.file) != 0))
        i++;
    if (script->probe.steering.is_baseline && i < LUA_LISTED) {
        if (i == count) survey->sites[survey->site_count++] = site;
        if (script->is_ticking) survey->sites[i].is_in_tick = true;
    }
    lua.pushboolean(L, lua_set_has(&script->probe.steering.steady, i < LUA_LISTED ? i : i - 1));
    return 1;
}

/* roll(answer): a number from 0 to 1, how many came before it in this call of a hook, and the tick.
 * They depend only on the moment, so no rollback can tell. */
static int native_roll(lua_State *L)
{
    struct script *script = vm_of(L)->script;
    uint64_t stream = digest_mix((uint64_t)lua.tonumber(L, 1), script->moment);
    lua.pushnumber(L, (double)(digest_mix(stream, script->draws) >> 11) * 0x1p-53);
    lua.pushnumber(L, (uint32_t)script->draws++);
    lua.pushnumber(L, script->is_ticking ? (double)*script->probe.tick : 0);
    return 3;
}

static int save_nowhere(lua_State *L)
{
    struct vm *vm = vm_of(L);
    graph_take(&vm->script->graph, vm, L, 1);
    graph_save(&vm->script->graph, NULL, 0);
    graph_release(&vm->script->graph);
    return 0;
}

/* changed(kind, name, can_be_saved) */
static int native_changed(lua_State *L)
{
    const struct script *script = vm_of(L)->script;
    struct lua_survey *survey = script->probe.survey;
    enum lua_variable_kind kind = (enum lua_variable_kind)lua.tonumber(L, 1);
    const char *name = lua.tolstring(L, 2, NULL);
    uint32_t i = 0;
    while (i < survey->variable_count && i < LUA_LISTED &&
           (survey->variables[i].kind != kind || strcmp(survey->variables[i].name, name) != 0))
        i++;
    if (i == LUA_LISTED || strlen(name) >= LUA_NAME_SIZE) return 0;
    struct lua_variable *variable = &survey->variables[i];
    if (i == survey->variable_count) {
        *variable = (struct lua_variable){.kind = kind, .can_be_saved = true};
        memcpy(variable->name, name, strlen(name) + 1);
        survey->variable_count++;
    }
    variable->can_be_saved = variable->can_be_saved && lua.toboolean(L, 3);
    variable->tick = script->is_ticking ? *script->probe.tick : 0;
    return 0;
}

static void push_variable(lua_State *L, const struct lua_variable *variable)
{
    lua.createtable(L, 0, 2);
    lua.pushnumber(L, variable->kind);
    lua.setfield(L, -2, "kind");
    lua.pushstring(L, variable->name);
    lua.setfield(L, -2, "name");
}

/* carried(): a list of variables. */
static int native_carried(lua_State *L)
{
    const struct lua_probe *probe = &vm_of(L)->script->probe;
    int count = 0;
    lua.createtable(L, 0, 0);
    for (size_t i = 0; i < LUA_LISTED; i++) {
        if (!lua_set_has(&probe->steering.carried, i)) continue;
        push_variable(L, &probe->survey->variables[i]);
        lua.rawseti(L, -2, ++count);
    }
    return 1;
}

/* watched(): a list of paths, or of one variable. */
static int native_watched(lua_State *L)
{
    const struct lua_watch *watch = vm_of(L)->script->watch;
    lua.createtable(L, 0, 0);
    if (watch->variable) {
        push_variable(L, watch->variable);
        lua.rawseti(L, -2, 1);
    }
    for (uint32_t i = 0; i < watch->path_count; i++) {
        lua.pushstring(L, watch->paths[i]);
        lua.rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

/* From a kind, and then a number or a string. */
static struct lua_value value_at(lua_State *L, int at)
{
    struct lua_value value = {.kind = (enum lua_value_kind)lua.tonumber(L, at)};
    if (lua.type(L, at + 1) == LUA_STRING)
        snprintf(value.text, sizeof value.text, "%s", lua.tolstring(L, at + 1, NULL));
    else
        value.number = lua.tonumber(L, at + 1);
    return value;
}

/* stored(path, kind, before, kind, after, function, line, level): returns whether there was room.
 * The function's callers are on the stack from that level, unless that is nil. */
static int native_stored(lua_State *L)
{
    const struct script *script = vm_of(L)->script;
    struct lua_store_log *log = script->watch->log;
    if (log->count >= LUA_STORES_KEPT) return 0;
    struct lua_store *store = &log->stores[log->count++];
    struct lua_debug debug = {0};
    *store = (struct lua_store){.path = (uint32_t)lua.tonumber(L, 1) - 1,
                                .before = value_at(L, 2),
                                .after = value_at(L, 4),
                                .depth = 1};
    lua.pushvalue(L, 6);
    const char *name = vm_name_of_top(L);
    lua.getinfo(L, ">S", &debug);
    debug.name = vm_short_name(name);
    vm_place(script, &debug, (int)lua.tonumber(L, 7), &store->frames[0]);
    if (lua.type(L, 8) == LUA_NUMBER)
        store->depth += vm_frames(script, L, (int)lua.tonumber(L, 8), true, store->frames + 1,
                                  sizeof store->frames / sizeof *store->frames - 1);
    lua.pushboolean(L, true);
    return 1;
}

/* watch_ended(path, was_there, is_there, is_incomplete) */
static int native_watch_ended(lua_State *L)
{
    struct lua_store_log *log = vm_of(L)->script->watch->log;
    size_t path = (size_t)lua.tonumber(L, 1) - 1;
    log->was_there[path] = log->was_there[path] || lua.toboolean(L, 2);
    log->is_there[path] = lua.toboolean(L, 3);
    log->is_incomplete = log->is_incomplete || lua.toboolean(L, 4);
    return 0;
}

const struct native probe_natives[] = {{"steering", native_steering},
                                       {"is_steady", native_is_steady},
                                       {"roll", native_roll},
                                       {"save_nowhere", save_nowhere},
                                       {"changed", native_changed},
                                       {"carried", native_carried},
                                       {"watched", native_watched},
                                       {"stored", native_stored},
                                       {"watch_ended", native_watch_ended},
                                       {NULL, NULL}};
