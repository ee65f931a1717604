/* A Lua game's stores: the lines after which a field has another value. */
#ifndef HUNT_BISECT_LUA_H
#define HUNT_BISECT_LUA_H

#include "hunt/bisect/trace.h"

/* Fills in an empty trace. If it cannot, the reason is the problem of `run`. */
bool lua_trace_run(const struct trace_def *def, struct trace *trace, struct run *run,
                   struct result *result);

#endif
