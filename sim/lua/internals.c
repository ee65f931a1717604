#include "lua/internals.h"

#include <stdlib.h>

#include "lua/vm.h"

enum { SMALLEST_TABLE = 32, LARGEST_TABLE = 64, CDATA_HEADER = 8 };

static uint32_t u32_at(const void *object, int offset)
{
    uint32_t value = 0;
    memcpy(&value, (const char *)object + offset, sizeof value);
    return value;
}

static uint32_t u16_before(const void *object, int offset)
{
    uint16_t value = 0;
    memcpy(&value, (const char *)object - offset, sizeof value);
    return value;
}

static void measure_tables(struct internals *internals, lua_State *L)
{
    lua.createtable(L, 37, 16);
    lua.createtable(L, 90, 64);
    const void *small = lua.topointer(L, -2);
    const void *large = lua.topointer(L, -1);
    int size = sizeof(void *) == 8 ? LARGEST_TABLE : SMALLEST_TABLE;
    /* The array has a slot for the index 0. */
    for (int at = 8; at + 8 <= size && !internals->room_offset; at += 4)
        if (u32_at(small, at) == 38 && u32_at(small, at + 4) == 15 && u32_at(large, at) == 91 &&
            u32_at(large, at + 4) == 63)
            internals->room_offset = at;
    lua_drop(L, 2);
}

static void measure_cdata(struct internals *internals, lua_State *L)
{
    /* Two objects, each followed by the number of its type; and a type. */
    lua.getfield(L, VM_GLUE, "samples");
    lua.call(L, 0, 5);
    for (int at = 2; at <= CDATA_HEADER && !internals->type_offset; at += 2) {
        if (u16_before(lua.topointer(L, -5), at) != lua.tonumber(L, -4) ||
            u16_before(lua.topointer(L, -3), at) != lua.tonumber(L, -2) ||
            u32_at(lua.topointer(L, -1), 0) != lua.tonumber(L, -2))
            continue;
        internals->type_offset = at;
        internals->type_of_type = u16_before(lua.topointer(L, -1), at);
    }
    lua_drop(L, 5);
}

/* Does a raw value read as the API has it, at that place on the stack? */
static bool reads_as(lua_State *L, uint64_t value, int at, int ferry)
{
    size_t size = 0;
    uint32_t raw_size = 0;
    switch (lua.type(L, at)) {
    case LUA_NUMBER:
        return raw_tag(value) >= RAW_INTEGER && raw_number(value) == lua.tonumber(L, at);
    case LUA_BOOLEAN: return raw_tag(value) == (lua.toboolean(L, at) ? RAW_TRUE : RAW_FALSE);
    case LUA_STRING:
        return raw_tag(value) == RAW_STRING &&
               raw_string(value, &raw_size) == lua.tolstring(L, at, &size) && raw_size == size;
    default:
        if (raw_tag(value) <= RAW_STRING || raw_tag(value) >= RAW_INTEGER) return false;
        raw_push(L, value, ferry);
        bool is_same = lua.rawequal(L, -1, at);
        lua_drop(L, 1);
        return is_same;
    }
}

/* `next` goes through the array and then the slots, so the two must agree pair by pair. */
static bool try_reading_tables(lua_State *L)
{
    int ferry = lua.gettop(L) + 1;
    int sample = ferry + 1;
    lua.createtable(L, 1, 0);
    lua.getfield(L, VM_GLUE, "sample_table");
    const struct raw_table *small = lua.topointer(L, ferry);
    const struct raw_table *table = lua.topointer(L, sample);
    if ((const char *)small->array != (const char *)small + LARGEST_TABLE) return false;
    lua.pushnil(L);
    for (uint32_t i = 0; i <= table->array_size + table->slot_mask; i++) {
        const struct raw_slot *slot =
            i < table->array_size ? NULL : &table->slots[i - table->array_size];
        uint64_t value = slot ? slot->value : table->array[i];
        if (raw_tag(value) == RAW_NIL) continue;
        if (!lua.next(L, sample) || !reads_as(L, value, sample + 2, ferry) ||
            !(slot ? reads_as(L, slot->key, sample + 1, ferry) : lua.tonumber(L, sample + 1) == i))
            return false;
        lua_drop(L, 1);
    }
    return !lua.next(L, sample);
}

void internals_measure(struct internals *internals, lua_State *L)
{
    if (internals->is_measured) return;
    measure_tables(internals, L);
    measure_cdata(internals, L);
    int top = lua.gettop(L);
    internals->reads_tables = sizeof(void *) == 8 &&
                              internals->room_offset == offsetof(struct raw_table, array_size) &&
                              !getenv("SIMCTL_LUA_API_ONLY") && try_reading_tables(L);
    lua.settop(L, top);
    internals->is_measured = true;
}

void internals_table_room(const struct internals *internals, const void *table, uint32_t room[2])
{
    room[0] = room[1] = 0;
    if (!internals->room_offset) return;
    uint32_t slots = u32_at(table, internals->room_offset);
    uint32_t mask = u32_at(table, internals->room_offset + 4);
    room[0] = slots ? slots - 1 : 0;
    room[1] = mask ? mask + 1 : 0;
}

static void need_cdata(const struct internals *internals, lua_State *L)
{
    if (!internals->type_offset)
        lua_raise(L, "simctl cannot read the FFI objects of this version of LuaJIT");
}

uint32_t internals_type_of(const struct internals *internals, lua_State *L, const void *cdata)
{
    need_cdata(internals, L);
    return u16_before(cdata, internals->type_offset);
}

void internals_become_ctype(const struct internals *internals, lua_State *L, int ctype,
                            uint32_t number)
{
    need_cdata(internals, L);
    memcpy(lua.topointer(L, ctype), &number, sizeof number);
}
