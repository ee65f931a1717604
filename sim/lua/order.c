/* The order in which a steered `pairs` gives a table's keys. It depends on the keys alone. */
#include <stdlib.h>
#include <string.h>

#include "lua/vm.h"

enum { KEY_DEPTH = 2, DIGEST_BITS = 52 };

struct key {
    int type;
    int place; /* in the list of keys as they came */
    double number;
    const char *text;
    size_t size;
    uint64_t digest;
};

static uint64_t digest_top(lua_State *L, int depth, bool stops_at_world);

static uint64_t digest_table(lua_State *L, int depth)
{
    uint64_t sum = LUA_TABLE;
    if (depth <= 0 || !lua.checkstack(L, 8)) return sum;
    for (lua.pushnil(L); lua.next(L, -2);) {
        uint64_t value = digest_top(L, depth - 1, true);
        lua_drop(L, 1);
        sum += digest_mix(digest_top(L, depth - 1, true), value);
    }
    return sum;
}

/* Of the value on top of the stack, and of what it holds down to some depth. */
static uint64_t digest_top(lua_State *L, int depth, bool stops_at_world)
{
    int type = lua.type(L, -1);
    size_t size = 0;
    if (type == LUA_NUMBER) return digest_number(lua.tonumber(L, -1));
    if (type == LUA_NIL || type == LUA_BOOLEAN)
        return digest_mix((uint64_t)type, (uint64_t)lua.toboolean(L, -1));
    const char *text = type == LUA_STRING ? lua.tolstring(L, -1, &size)
                       : stops_at_world   ? vm_name_of_top(L)
                                          : NULL;
    if (text) return digest_text(text, type == LUA_STRING ? size : strlen(text));
    if (type == LUA_TABLE) return digest_table(L, depth);
    const struct shape *shape = type == LUA_CDATA ? shape_of_top(vm_of(L), L, &size) : NULL;
    if (shape && !shape->refusal)
        return block_digest((struct block){shape, lua.topointer(L, -1), size});
    return (uint64_t)type;
}

/* digest(value, depth): what the world has a name for counts by that name, except for the value
 * itself. */
int native_digest(lua_State *L)
{
    int depth = (int)lua.tonumber(L, 2);
    lua.settop(L, 1);
    lua.pushnumber(L, (double)(digest_top(L, depth, false) >> (64 - DIGEST_BITS)));
    return 1;
}

static int compare_keys(const void *first, const void *second)
{
    const struct key *a = first;
    const struct key *b = second;
    if (a->digest != b->digest) return a->digest < b->digest ? -1 : 1;
    if (a->type != b->type) return a->type - b->type;
    if (a->type == LUA_NUMBER) return (a->number > b->number) - (a->number < b->number);
    if (a->type != LUA_STRING) return a->place - b->place;
    int order = memcmp(a->text, b->text, a->size < b->size ? a->size : b->size);
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

static bool is_list_in_order(lua_State *L)
{
    double count = 0;
    for (lua.pushnil(L); lua.next(L, 1); lua_drop(L, 1)) {
        if (lua.type(L, -2) == LUA_NUMBER && lua.tonumber(L, -2) == ++count) continue;
        lua_drop(L, 2);
        return false;
    }
    return true;
}

static struct key read_key(lua_State *L, int order, int place)
{
    struct key key = {.type = lua.type(L, -1), .place = place};
    if (key.type == LUA_NUMBER) key.number = lua.tonumber(L, -1);
    if (key.type == LUA_STRING) key.text = lua.tolstring(L, -1, &key.size);
    if (order == LUA_ORDER_SCATTERED || (key.type != LUA_NUMBER && key.type != LUA_STRING))
        key.digest =
            digest_mix((uint64_t)(order == LUA_ORDER_SCATTERED), digest_top(L, KEY_DEPTH, true));
    return key;
}

/* order(table, order, most): a list of its first keys. It is nothing for a table that `next` gives
 * as 1, 2, 3..., since LuaJIT always does so for a list that was built from its start. */
int native_order(lua_State *L)
{
    enum { TABLE = 1, ORDER, MOST, KEYS };
    struct lua_list *list = &vm_of(L)->script->keys;
    int order = (int)lua.tonumber(L, ORDER);
    bool is_reversed = order == LUA_ORDER_REVERSED;
    bool wants_one = lua.tonumber(L, MOST) == 1;
    lua.settop(L, MOST);
    if (is_list_in_order(L)) return 0;
    list->count = 0;
    lua.createtable(L, 0, 0);
    for (lua.pushnil(L); lua.next(L, TABLE);) {
        lua_drop(L, 1);
        struct key key = read_key(L, order, (int)list->count + 1);
        if (wants_one && list->count > 0) {
            key.place = 1;
            if ((compare_keys(&key, list->items) < 0) == is_reversed) continue;
            list->count = 0;
        }
        *LIST_ADD(L, *list, struct key) = key;
        lua.pushvalue(L, -1);
        lua.rawseti(L, KEYS, key.place);
    }
    const struct key *keys = list->items;
    qsort(list->items, list->count, sizeof *keys, compare_keys);
    lua.createtable(L, (int)list->count, 0);
    for (size_t i = 0; i < list->count; i++) {
        lua.rawgeti(L, KEYS, keys[is_reversed ? list->count - 1 - i : i].place);
        lua.rawseti(L, -2, (int)i + 1);
    }
    return 1;
}
