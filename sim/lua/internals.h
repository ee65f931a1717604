/* The few facts about LuaJIT's objects that its API does not give. Their places are found by
 * looking at objects that are made for the purpose, so no version's layout is taken on trust. */
#ifndef LUA_INTERNALS_H
#define LUA_INTERNALS_H

#include <stdint.h>
#include <string.h>

#include "lua/api.h"

/* An offset is 0 if it was not found. */
struct internals {
    bool is_measured;
    int room_offset;       /* in a table, of the size of its array and then its hash mask */
    int type_offset;       /* from a cdata's bytes back to the number of its type */
    uint32_t type_of_type; /* that number, for what ffi.typeof returns */
    bool reads_tables;     /* they are as `struct raw_table` has them */
};

void internals_measure(struct internals *internals, lua_State *L);

/* What to pass to lua_createtable for a table with this one's room. `#` depends on that, where a
 * list has holes. */
void internals_table_room(const struct internals *internals, const void *table, uint32_t room[2]);

uint32_t internals_type_of(const struct internals *internals, lua_State *L, const void *cdata);

/* Makes a new result of ffi.typeof stand for the type of this number. */
void internals_become_ctype(const struct internals *internals, lua_State *L, int ctype,
                            uint32_t number);

/* Reading a table's memory takes a tenth of the time that lua_next does. These are the objects of a
 * 64-bit LuaJIT 2.1, where a value is a double, or else a tag and an address. */
struct raw_slot {
    uint64_t value, key, next;
};

struct raw_table {
    uint64_t header[2];
    uint64_t *array;
    uint64_t gray, metatable;
    struct raw_slot *slots;
    uint32_t array_size, slot_mask;
};

enum { RAW_NIL, RAW_FALSE, RAW_TRUE, RAW_STRING = 4, RAW_INTEGER = 13, RAW_STRING_HEADER = 24 };

/* Past RAW_INTEGER, it is a double. */
static inline uint32_t raw_tag(uint64_t value)
{
    return (uint32_t)(~value >> 47);
}

static inline double raw_number(uint64_t value)
{
    double number = 0;
    memcpy(&number, &value, sizeof number);
    return raw_tag(value) == RAW_INTEGER ? (int32_t)value : number;
}

static inline const char *raw_string(uint64_t value, uint32_t *size)
{
    const char *text = (const char *)(uintptr_t)(value << 17 >> 17) + RAW_STRING_HEADER;
    memcpy(size, text - sizeof *size, sizeof *size);
    return text;
}

/* Pushes a value that a table holds, by way of a table with room for one element. */
static inline void raw_push(lua_State *L, uint64_t value, int ferry)
{
    uint64_t *element = &((struct raw_table *)lua.topointer(L, ferry))->array[1];
    uint64_t nil = *element;
    *element = value;
    lua.rawgeti(L, ferry, 1);
    *element = nil;
}

#endif
