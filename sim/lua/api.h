/* LuaJIT's C API, as far as it is used. The library is opened at run time, so simctl builds and
 * starts without it; and since this is Lua 5.1's frozen ABI, the headers are not needed either. */
#ifndef LUA_API_H
#define LUA_API_H

#include <stdbool.h>
#include <stddef.h>

typedef struct lua_State lua_State;
typedef int lua_function(lua_State *L);

struct lua_debug {
    int event;
    const char *name, *name_kind, *what, *source;
    int line, upvalues, first_line, last_line;
    char short_source[60];
    int call;
};

typedef void lua_hook(lua_State *L, struct lua_debug *debug);

enum {
    LUA_NIL,
    LUA_BOOLEAN,
    LUA_LIGHT_USERDATA,
    LUA_NUMBER,
    LUA_STRING,
    LUA_TABLE,
    LUA_FUNCTION,
    LUA_USERDATA,
    LUA_THREAD,
    LUA_CDATA = 10
};

enum {
    LUA_REGISTRY = -10000,
    LUA_FIRST_UPVALUE = -10003,
    LUA_COLLECT = 2,
    LUA_HOOK_COUNT = 1 << 3
};

/* Each is the library's prefix, the name, what it returns, and its parameters. */
#define LUA_FUNCTIONS(F)                                                   \
    F(lua_, gettop, int, (lua_State *))                                    \
    F(lua_, settop, void, (lua_State *, int))                              \
    F(lua_, pushvalue, void, (lua_State *, int))                           \
    F(lua_, insert, void, (lua_State *, int))                              \
    F(lua_, replace, void, (lua_State *, int))                             \
    F(lua_, checkstack, int, (lua_State *, int))                           \
    F(lua_, type, int, (lua_State *, int))                                 \
    F(lua_, typename, const char *, (lua_State *, int))                    \
    F(lua_, rawequal, int, (lua_State *, int, int))                        \
    F(lua_, tonumber, double, (lua_State *, int))                          \
    F(lua_, toboolean, int, (lua_State *, int))                            \
    F(lua_, tolstring, const char *, (lua_State *, int, size_t *))         \
    F(lua_, topointer, void *, (lua_State *, int))                         \
    F(lua_, touserdata, void *, (lua_State *, int))                        \
    F(lua_, objlen, size_t, (lua_State *, int))                            \
    F(lua_, pushnil, void, (lua_State *))                                  \
    F(lua_, pushnumber, void, (lua_State *, double))                       \
    F(lua_, pushboolean, void, (lua_State *, int))                         \
    F(lua_, pushstring, void, (lua_State *, const char *))                 \
    F(lua_, pushlstring, void, (lua_State *, const char *, size_t))        \
    F(lua_, pushcclosure, void, (lua_State *, lua_function *, int))        \
    F(lua_, pushlightuserdata, void, (lua_State *, void *))                \
    F(lua_, createtable, void, (lua_State *, int, int))                    \
    F(lua_, getfield, void, (lua_State *, int, const char *))              \
    F(lua_, setfield, void, (lua_State *, int, const char *))              \
    F(lua_, rawget, void, (lua_State *, int))                              \
    F(lua_, rawset, void, (lua_State *, int))                              \
    F(lua_, rawgeti, void, (lua_State *, int, int))                        \
    F(lua_, rawseti, void, (lua_State *, int, int))                        \
    F(lua_, getmetatable, int, (lua_State *, int))                         \
    F(lua_, setmetatable, int, (lua_State *, int))                         \
    F(lua_, next, int, (lua_State *, int))                                 \
    F(lua_, call, void, (lua_State *, int, int))                           \
    F(lua_, pcall, int, (lua_State *, int, int, int))                      \
    F(lua_, error, int, (lua_State *))                                     \
    F(lua_, gc, int, (lua_State *, int, int))                              \
    F(lua_, getstack, int, (lua_State *, int, struct lua_debug *))         \
    F(lua_, getinfo, int, (lua_State *, const char *, struct lua_debug *)) \
    F(lua_, sethook, int, (lua_State *, lua_hook *, int, int))             \
    F(lua_, close, void, (lua_State *))                                    \
    F(luaL_, newstate, lua_State *, (void))                                \
    F(luaL_, openlibs, void, (lua_State *))                                \
    F(luaL_, callmeta, int, (lua_State *, int, const char *))              \
    F(luaL_, loadbuffer, int, (lua_State *, const char *, size_t, const char *))

struct lua_api {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define LUA_MEMBER(prefix, name, result, parameters) result(*name) parameters;
    LUA_FUNCTIONS(LUA_MEMBER)
#undef LUA_MEMBER
};

/* A process has one copy of the library, and so one of these. lua_api_open fills it in. */
extern struct lua_api lua;

bool lua_api_open(char *error, size_t capacity);

static inline void lua_drop(lua_State *L, int count)
{
    lua.settop(L, -count - 1);
}

/* Raises a Lua error, which unwinds to the nearest protected call. */
_Noreturn void lua_raise(lua_State *L, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A growing array, whose owner knows the type. Zeroed is empty. */
struct lua_list {
    void *items;
    size_t count, capacity;
};

void lua_list_grow(lua_State *L, struct lua_list *list, size_t item_size, size_t count);

/* Returns room for more items at the end. Those before them may move. */
static inline void *lua_list_add(lua_State *L, struct lua_list *list, size_t item_size,
                                 size_t count)
{
    if (!list->items || list->capacity - list->count < count)
        lua_list_grow(L, list, item_size, count);
    list->count += count;
    return (char *)list->items + (list->count - count) * item_size;
}

#define LIST_ADD(L, list, type) ((type *)lua_list_add(L, &(list), sizeof(type), 1))
#define LIST_ITEMS(list, type) ((type *)(list).items)

#endif
