#include "lua/api.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lua/adapter.h"

struct lua_api lua;

static bool find(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

bool lua_api_open(char *error, size_t capacity)
{
    static const char advice[] = "install it with `sudo apt-get install " LUA_PACKAGE
                                 "`, or set SIMCTL_LUAJIT to its library";
    const char *path = getenv("SIMCTL_LUAJIT");
    if (!path || !*path) path = "libluajit-5.1.so.2";
    /* A game's C modules look for the API among the global symbols. */
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!library) {
        snprintf(error, capacity, "Lua games need LuaJIT, which cannot be loaded (%s); %s",
                 dlerror(), advice);
        return false;
    }
    /* The first came with 2.1, as did the reflection that FFI structs need. */
    bool is_whole = dlsym(library, "luaJIT_profile_start") != NULL;
#define LUA_FIND(prefix, name, result, parameters) \
    is_whole = is_whole && find(library, #prefix #name, &lua.name);
    LUA_FUNCTIONS(LUA_FIND)
    if (!is_whole)
        snprintf(error, capacity, "Lua games need LuaJIT 2.1, which %s is not; %s", path, advice);
    return is_whole;
}

void lua_raise(lua_State *L, const char *format, ...)
{
    char message[LUA_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    lua.checkstack(L, 1);
    lua.pushstring(L, message);
    lua.error(L);
    abort();
}

void lua_list_grow(lua_State *L, struct lua_list *list, size_t item_size, size_t count)
{
    size_t capacity = 2 * (list->count + count) + 16;
    void *items = capacity < UINT32_MAX ? reallocarray(list->items, capacity, item_size) : NULL;
    if (!items) lua_raise(L, "not enough memory");
    list->items = items;
    list->capacity = capacity;
}
