/* A Lua game's stores: the lines after which a field has another value. */
#ifndef HUNT_BISECT_LUA_H
#define HUNT_BISECT_LUA_H

#include "hunt/bisect/trace.h"

/* As trace_run. */
void lua_trace_run(const struct trace_def *def, struct trace *trace, struct result *result);

#endif
