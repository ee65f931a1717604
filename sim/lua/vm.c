#include "lua/vm.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* The bottom of a universe's stack holds these. */
enum { ON_ERROR = 1, DO_WORK };
enum { UPVALUE_COUNT = 4, MOST_LEVELS = 1000 };

void vm_push_glue(lua_State *L, const char *part, const char *function)
{
    lua.getfield(L, VM_GLUE, part);
    lua.getfield(L, -1, function);
    lua.replace(L, -2);
}

const char *vm_name_of_top(lua_State *L)
{
    lua.pushvalue(L, -1);
    lua.rawget(L, VM_NAMES);
    const char *name = lua.tolstring(L, -1, NULL);
    lua_drop(L, 1);
    return name;
}

const char *vm_short_name(const char *name)
{
    for (const char *at = name; at && *at; at++)
        if (*at == '.' || *at == ':') name = at + 1;
    return name;
}

/* A file's chunk is named by its path from the game's folder, so that no message that a game keeps
 * depends on where that is. */
void vm_place(const struct script *script, const struct lua_debug *debug, int line,
              struct lua_place *place)
{
    bool is_file = *debug->source == '@';
    const char *folder = is_file && debug->source[1] != '/' ? script->folder : "";
    *place = (struct lua_place){.line = line > 0 ? (uint32_t)line : 0};
    if (snprintf(place->file, sizeof place->file, "%s%s", folder,
                 is_file ? debug->source + 1 : debug->short_source) >= (int)sizeof place->file)
        snprintf(place->file, sizeof place->file, "%s", debug->short_source);
    snprintf(place->function, sizeof place->function, "%s", debug->name ? debug->name : "");
}

uint32_t vm_frames(const struct script *script, lua_State *L, int level, bool names,
                   struct lua_place *frames, uint32_t capacity)
{
    struct lua_debug debug;
    uint32_t count = 0;
    for (; count < capacity && level < MOST_LEVELS && lua.getstack(L, level, &debug); level++) {
        lua.getinfo(L, "Sln", &debug);
        if (debug.line <= 0 || strncmp(debug.source, "=simctl", strlen("=simctl")) == 0) continue;
        if (names) {
            /* After a tail call, the caller's name is that of another function. */
            lua.getinfo(L, "f", &debug);
            const char *name = vm_short_name(vm_name_of_top(L));
            lua_drop(L, 1);
            if (name) debug.name = name;
        }
        vm_place(script, &debug, debug.line, &frames[count++]);
    }
    return count;
}

static int on_error(lua_State *L)
{
    struct script *script = vm_of(L)->script;
    struct lua_stack *stack = &script->error_stack;
    stack->count = vm_frames(script, L, 1, true, stack->frames, LUA_FRAMES);
    if (lua.type(L, 1) == LUA_TABLE) lua.callmeta(L, 1, "__tostring");
    return 1;
}

static int do_work(lua_State *L)
{
    struct vm *vm = vm_of(L);
    vm->work(vm, vm->context);
    return 0;
}

bool vm_run(struct vm *vm, void (*work)(struct vm *vm, void *context), void *context)
{
    lua_State *L = vm->L;
    struct script *script = vm->script;
    vm->work = work;
    vm->context = context;
    script->error_stack.count = 0;
    script->running = vm;
    lua.pushvalue(L, DO_WORK);
    int status = lua.pcall(L, 0, 0, ON_ERROR);
    script->running = NULL;
    if (status == 0) return true;
    int type = lua.type(L, -1);
    if (type == LUA_STRING || type == LUA_NUMBER)
        snprintf(script->error, sizeof script->error, "%s", lua.tolstring(L, -1, NULL));
    else
        snprintf(script->error, sizeof script->error, "it raised a %s as an error",
                 lua.typename(L, type));
    lua.settop(L, DO_WORK);
    vm->has_failed = true;
    return false;
}

/* part(name): the chunk of a part of the glue, or nothing. */
static int native_part(lua_State *L)
{
    char name[64];
    const char *part = lua.tolstring(L, 1, NULL);
    const char *source = part ? glue_source(part) : NULL;
    if (!source) return 0;
    snprintf(name, sizeof name, "=simctl/%s", part);
    if (lua.loadbuffer(L, source, strlen(source), name) != 0) lua.error(L);
    return 1;
}

static int native_hash(lua_State *L)
{
    char text[17];
    size_t size = 0;
    const char *bytes = lua.tolstring(L, 1, &size);
    snprintf(text, sizeof text, "%016" PRIx64, (uint64_t)XXH3_64bits(bytes, size));
    lua.pushstring(L, text);
    return 1;
}

/* decode(bytes): a source file's text; or nil, and why not. */
static int native_decode(lua_State *L)
{
    char error[LUA_MESSAGE_SIZE] = "";
    size_t size = 0;
    const char *bytes = lua.tolstring(L, 1, &size);
    const struct lua_host *host = vm_of(L)->script->host;
    if (!host) return 1;
    char *text = host->decode(bytes, &size, error);
    if (text)
        lua.pushlstring(L, text, size);
    else
        lua.pushnil(L);
    free(text);
    lua.pushstring(L, error);
    return 2;
}

static int native_identity(lua_State *L)
{
    lua.pushstring(L, vm_of(L)->identity);
    return 1;
}

/* admit(path): raises an error for a library that must not be loaded. */
static int native_admit(lua_State *L)
{
    char error[LUA_MESSAGE_SIZE] = "";
    const struct lua_host *host = vm_of(L)->script->host;
    if (host && !host->admits(lua.tolstring(L, 1, NULL), error)) lua_raise(L, "%s", error);
    return 0;
}

/* pin(path): a library's variables must not start anew whenever the last universe is closed. */
static int native_pin(lua_State *L)
{
    dlopen(lua.tolstring(L, 1, NULL), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    return 0;
}

static int native_ctype(lua_State *L)
{
    internals_become_ctype(&vm_of(L)->script->internals, L, 1, (uint32_t)lua.tonumber(L, 2));
    lua.settop(L, 1);
    return 1;
}

static void put_natives(lua_State *L, const struct native *natives)
{
    for (; natives->name; natives++) {
        for (int i = 0; i < UPVALUE_COUNT; i++) lua.pushvalue(L, VM_SELF - i);
        lua.pushcclosure(L, natives->function, UPVALUE_COUNT);
        lua.setfield(L, -2, natives->name);
    }
}

static void boot(struct vm *vm, void *context)
{
    static const struct native natives[] = {{"part", native_part},
                                            {"hash", native_hash},
                                            {"decode", native_decode},
                                            {"identity", native_identity},
                                            {"admit", native_admit},
                                            {"pin", native_pin},
                                            {"ctype", native_ctype},
                                            {"order", native_order},
                                            {"digest", native_digest},
                                            {"decode_json", native_decode_json},
                                            {NULL, NULL}};
    (void)context;
    lua_State *L = vm->L;
    struct script *script = vm->script;
    /* LUA_PATH is read below instead, where `check` does not take that for the game's doing. */
    lua.pushboolean(L, true);
    lua.setfield(L, LUA_REGISTRY, "LUA_NOENV");
    lua.openlibs(L);
    lua.pushstring(L, "boot");
    native_part(L);
    lua.pushvalue(L, VM_GLUE);
    lua.createtable(L, 0, 0);
    put_natives(L, natives);
    put_natives(L, probe_natives);
    lua.pushvalue(L, VM_NAMES);
    lua.call(L, 3, 0);
    internals_measure(&script->internals, L);

    const char *jit = getenv("SIMCTL_LUA_JIT");
    vm_push_glue(L, "game", "load");
    lua.pushstring(L, script->folder);
    lua.pushstring(L, script->file);
    lua.pushboolean(L, script->is_steered);
    lua.pushboolean(L, script->is_steered ? script->probe.steering.jit != LUA_JIT_OFF
                                          : !jit || strcmp(jit, "off") != 0);
    lua.pushstring(L, getenv("LUA_PATH"));
    lua.pushstring(L, getenv("LUA_CPATH"));
    lua.call(L, 6, 0);
}

struct vm *vm_new(struct script *script)
{
    struct vm *vm = calloc(1, sizeof *vm);
    lua_State *L = vm ? lua.newstate() : NULL;
    if (!L) {
        snprintf(script->error, sizeof script->error, "not enough memory");
        free(vm);
        return NULL;
    }
    *vm = (struct vm){.L = L, .script = script};
    lua.pushlightuserdata(L, vm);
    for (int i = 1; i < UPVALUE_COUNT; i++) lua.createtable(L, 0, 0);
    for (int i = 1; i <= UPVALUE_COUNT; i++) lua.pushvalue(L, i);
    lua.pushcclosure(L, on_error, UPVALUE_COUNT);
    lua.insert(L, ON_ERROR);
    lua.pushcclosure(L, do_work, UPVALUE_COUNT);
    script->moment = script->draws = 0;
    if (vm_run(vm, boot, NULL)) return vm;
    vm_free(vm);
    return NULL;
}

void vm_free(struct vm *vm)
{
    if (!vm) return;
    lua.close(vm->L);
    for (size_t i = 0; i < vm->shapes.count; i++) free(LIST_ITEMS(vm->shapes, void *)[i]);
    free(vm->shapes.items);
    free(vm);
}
