/* Between the harness and the adapter for Lua games. */
#ifndef RUN_LUA_MODULE_H
#define RUN_LUA_MODULE_H

#include "format/header.h"
#include "lua/adapter.h"
#include "run/death.h"

/* Child only. Returns NULL on failure. */
const struct lua_game *lua_module_load(const char *path, struct problem *problem);

/* Puts what only the adapter knows into a header: the build, and the input's layout. */
bool lua_module_describe(const struct lua_game *game, struct header *build,
                         struct problem *problem);

/* Says which file makes two identities differ. */
void lua_explain_identity(const char *recorded, const char *own, struct problem *problem);

/* The place may have been within the game's reach. */
struct frame frame_of_lua_place(const struct lua_place *place);

/* Puts Lua's frames in place of LuaJIT's and the adapter's. */
void death_add_lua_frames(struct death *death, const struct lua_stack *stack);

#endif
