/* Runs a Lua file on LuaJIT as a game. A process runs one such game; docs/lua.md is the manual. */
#ifndef LUA_ADAPTER_H
#define LUA_ADAPTER_H

#include <simctl/sim.h>

#define LUA_PACKAGE "libluajit-5.1-2"

enum { LUA_MESSAGE_SIZE = 640, LUA_FRAMES = 20 };

/* A field of the input that the game declares. */
struct lua_field {
    const char *name;
    uint32_t type; /* SIMCTL_U8... */
    uint32_t offset, size;
    bool is_bool;
    uint32_t choice_count; /* names for the values from 0 */
    const char **choices;
};

struct lua_game {
    simctl_sim_def def;
    const struct lua_field *fields;
    uint32_t field_count;
    const char *build;   /* a hash of the code that was loaded */
    const char *runtime; /* "LuaJIT 2.1.0-beta3" */
};

/* Is LuaJIT there? It is loaded, and runs nothing. If not, the error says what to install. */
bool lua_is_installed(char *error, size_t capacity);

/* What the program around the adapter does for it. On failure, each puts the reason in `error`. */
struct lua_host {
    /* A source file's text as plain UTF-8, on the heap. */
    char *(*decode)(const char *bytes, size_t *size, char error[LUA_MESSAGE_SIZE]);
    /* Can this process load that C library? */
    bool (*admits)(const char *path, char error[LUA_MESSAGE_SIZE]);
};

/* Before a game is loaded. With no host, its files are taken as they are. */
void lua_game_host(const struct lua_host *host);

/* Runs the file, which returns the game. Returns NULL on failure. LuaJIT must be installed.
 * The `identity` of its matches lists the files that it counts as content, as "NAME=HASH", with
 * LUA_FILE_SEPARATOR between them. */
const struct lua_game *lua_game_load(const char *path, char *error, size_t capacity);

#define LUA_FILE_SEPARATOR "; "

/* A line of the game's Lua code. */
struct lua_place {
    char function[96], file[256];
    uint32_t line;
};

struct lua_stack {
    bool is_error; /* which the adapter itself may have raised, with no frames */
    uint32_t count;
    struct lua_place frames[LUA_FRAMES]; /* innermost first */
};

/* Where a Lua error was raised, if a hook has failed for one; or else where Lua is now. It is empty
 * outside a Lua game. A process that is dying may try this in a signal handler. */
void lua_game_stack(struct lua_stack *stack);

/* For a signal handler, in a game that hangs. Returns false if no Lua is running. Otherwise, once
 * the interpreter runs on, it fills in the stack and kills the process. Compiled code cannot be
 * stopped. */
bool lua_game_interrupt(struct lua_stack *stack);

#endif
