/* What the tests of Lua games share. */
#ifndef LUA_COMMON_H
#define LUA_COMMON_H

#include "check/checking.h"

/* "--sim PATH" for a game of tests/lua/games. */
static inline const char *lua_sim(const char *name)
{
    return format("--sim %s/%s.lua", in_repo("tests/lua/games"), name);
}

static inline const char *line_in(const char *game, const char *marker)
{
    return marked_line(format("tests/lua/games/%s.lua", game), marker);
}

#endif
