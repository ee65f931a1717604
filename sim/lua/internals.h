/* The few facts about LuaJIT's objects that its API does not give. Their places are found by
 * looking at objects that are made for the purpose, so no version's layout is assumed. */
#ifndef LUA_INTERNALS_H
#define LUA_INTERNALS_H

#include <stdint.h>

#include "lua/api.h"

/* An offset is 0 if it was not found. */
struct internals {
    bool is_measured;
    int room_offset;       /* in a table, of the size of its array and then its hash mask */
    int type_offset;       /* from a cdata's bytes back to the number of its type */
    uint32_t type_of_type; /* that number, for what ffi.typeof returns */
};

void internals_measure(struct internals *internals, lua_State *L);

/* What to pass to lua_createtable for a table with this one's room. `#` depends on that, where a
 * list has holes. */
void internals_table_room(const struct internals *internals, const void *table, uint32_t room[2]);

uint32_t internals_type_of(const struct internals *internals, lua_State *L, const void *cdata);

/* Makes a new result of ffi.typeof stand for the type of this number. */
void internals_become_ctype(const struct internals *internals, lua_State *L, int ctype,
                            uint32_t number);

#endif
