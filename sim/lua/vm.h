/* One Lua universe. Each instance of the game has its own, so that two never share a variable. */
#ifndef LUA_VM_H
#define LUA_VM_H

#include <limits.h>

#include "lua/api.h"
#include "lua/graph.h"
#include "lua/probe.h"

/* What the universes of a process share. */
struct script {
    struct lua_game game;
    char folder[PATH_MAX];       /* ends in a slash */
    const char *file;            /* within it */
    const struct lua_host *host; /* or NULL */
    struct internals internals;
    struct graph graph;   /* of the state that was last looked at */
    struct lua_list keys; /* room for putting a table's keys in order */

    struct vm *volatile running;
    char error[LUA_MESSAGE_SIZE];
    struct lua_stack error_stack;

    bool is_steered;
    struct lua_probe probe;
    const struct lua_watch *watch;
    uint64_t moment, draws; /* of the running hook, for steered answers */
    bool is_ticking;
};

struct vm {
    lua_State *L;
    struct script *script;
    const char *identity;   /* of its match; NULL until that is known */
    struct lua_list shapes; /* of struct shape *, by the number of the C type */
    struct vm *older;       /* among its match's instances */
    bool has_failed;

    void (*work)(struct vm *vm, void *context);
    void *context;
};

/* Work and natives find these at fixed places. */
enum {
    VM_SELF = LUA_FIRST_UPVALUE,
    VM_GLUE = VM_SELF - 1,    /* the table of the adapter's own Lua code: see glue/boot.lua */
    VM_OBJECTS = VM_SELF - 2, /* scratch: the object of each node of a graph, from 1 */
    VM_NAMES = VM_SELF - 3    /* the name of each object of the world: see glue/world.lua */
};

/* Makes a universe, and runs the game's file in it. Returns NULL, with the script's error set. */
struct vm *vm_new(struct script *script);
void vm_free(struct vm *vm);

/* Does work in a protected call. Returns false, with the script's error and its stack set. */
bool vm_run(struct vm *vm, void (*work)(struct vm *vm, void *context), void *context);

static inline struct vm *vm_of(lua_State *L)
{
    return lua.touserdata(L, VM_SELF);
}

/* Pushes a function of a part of the glue. */
void vm_push_glue(lua_State *L, const char *part, const char *function);

/* The world's name for the value on top of the stack, or NULL. */
const char *vm_name_of_top(lua_State *L);

/* "update" for "units.Unit.update"; NULL for NULL. */
const char *vm_short_name(const char *name);

/* The game's frames, from `level` outwards. Returns how many. With `names`, a function that its
 * caller has no name for gets the world's; that takes a protected call. */
uint32_t vm_frames(const struct script *script, lua_State *L, int level, bool names,
                   struct lua_place *frames, uint32_t capacity);
void vm_place(const struct script *script, const struct lua_debug *debug, int line,
              struct lua_place *place);

struct native {
    const char *name;
    lua_function *function;
};

/* What the glue can call, from probe.c, order.c and json.c. */
extern const struct native probe_natives[];
int native_order(lua_State *L);
int native_digest(lua_State *L);
int native_decode_json(lua_State *L);

/* glue.c: the source of a part of the glue, or NULL. */
const char *glue_source(const char *part);

/* input.c */
void input_declare(struct vm *vm, int fields);
void input_push(struct vm *vm, const void *data, size_t size, bool absent);
size_t input_take(struct vm *vm, int table, void *data);

#endif
