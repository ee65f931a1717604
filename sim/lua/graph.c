#include "lua/graph.h"

#include <stdlib.h>
#include <string.h>

#include "lua/vm.h"

enum { FIRST_SEEN_SLOTS = 256 };

struct seen {
    uintptr_t address;
    uint32_t node;
};

struct reader {
    struct graph *graph;
    lua_State *L;
    int cells; /* where on the stack the table of closures' upvalues is, once there is one */
    int ferry; /* and the table for raw_push */
};

static struct seen *seen_slot(const struct lua_list *seen, uintptr_t address)
{
    size_t mask = seen->count - 1;
    struct seen *slots = seen->items;
    size_t at = (size_t)((uint64_t)address * 0x9e3779b97f4a7c15 >> 32) & mask;
    while (slots[at].address && slots[at].address != address) at = (at + 1) & mask;
    return &slots[at];
}

static void grow_seen(struct graph *graph)
{
    struct lua_list old = graph->seen;
    size_t count = old.count ? 4 * old.count : FIRST_SEEN_SLOTS;
    void *slots = calloc(count, sizeof(struct seen));
    if (!slots) lua_raise(graph->L, "not enough memory");
    graph->seen = (struct lua_list){slots, count, count};
    for (size_t i = 0; old.items && i < old.count; i++) {
        const struct seen *slot = &LIST_ITEMS(old, struct seen)[i];
        if (slot->address) *seen_slot(&graph->seen, slot->address) = *slot;
    }
    free(old.items);
}

/* Puts the table that stands for a closure in its place. */
static void open_closure(struct reader *reader, struct node *node)
{
    lua_State *L = reader->L;
    if (lua.type(L, reader->cells) == LUA_NIL) {
        lua.createtable(L, 0, 0);
        lua.replace(L, reader->cells);
    }
    vm_push_glue(L, "closures", "open");
    lua.insert(L, -2);
    lua.pushvalue(L, reader->cells);
    lua.call(L, 2, 1);
    node->kind = lua.type(L, -1) == LUA_TABLE ? NODE_CLOSURE : NODE_FOREIGN;
    node->text = lua.tolstring(L, -1, NULL);
}

static void classify_cdata(struct reader *reader, struct node *node)
{
    const struct shape *shape = shape_of_top(reader->graph->vm, reader->L, &node->block.size);
    node->block.shape = shape;
    node->kind = shape ? NODE_BLOCK : NODE_NAMED;
    node->text = shape && shape_is_value(shape) ? NULL : vm_name_of_top(reader->L);
    if (shape ? !shape->refusal : node->text != NULL) return;
    node->kind = NODE_FOREIGN;
    node->text = shape ? shape->refusal : "a C type made in the match";
}

static void classify(struct reader *reader, int type, bool is_metatable, struct node *node)
{
    lua_State *L = reader->L;
    if (type == LUA_TABLE) {
        node->text = vm_name_of_top(L);
        node->kind = is_metatable ? NODE_NAMED : NODE_TABLE;
    } else if (type == LUA_FUNCTION) {
        node->kind = NODE_NAMED;
        node->text = vm_name_of_top(L);
        if (!node->text) open_closure(reader, node);
    } else if (type == LUA_CDATA) {
        classify_cdata(reader, node);
    } else {
        node->kind = NODE_FOREIGN;
        node->text = type == LUA_THREAD ? "a coroutine" : "a userdata";
    }
}

/* Pops an object, and returns its node. */
static uint32_t take_object(struct reader *reader, int type, bool is_metatable)
{
    struct graph *graph = reader->graph;
    lua_State *L = reader->L;
    uint8_t *address = lua.topointer(L, -1);
    /* A class is only named where it is a metatable, and is state where it is a value. */
    uintptr_t key = type == LUA_LIGHT_USERDATA ? UINTPTR_MAX : (uintptr_t)address + is_metatable;
    if (2 * graph->seen_count >= graph->seen.count) grow_seen(graph);
    struct seen *slot = seen_slot(&graph->seen, key);
    if (slot->address) {
        lua_drop(L, 1);
        return slot->node;
    }
    if (is_metatable && !vm_name_of_top(L)) return take_object(reader, type, false);
    uint32_t number = (uint32_t)graph->nodes.count;
    struct node *node = LIST_ADD(L, graph->nodes, struct node);
    *node = (struct node){.block.bytes = address, .rank = NO_NODE};
    classify(reader, type, is_metatable, node);
    lua.rawseti(L, VM_OBJECTS, (int)number + 1);
    if (node->kind == NODE_BLOCK && shape_is_value(node->block.shape)) return number;
    *slot = (struct seen){key, number};
    graph->seen_count++;
    return number;
}

static inline void pop_value(struct reader *reader, struct item *item)
{
    lua_State *L = reader->L;
    int type = lua.type(L, -1);
    size_t size = 0;
    if (type == LUA_NUMBER) {
        *item = (struct item){ITEM_NUMBER, .number = lua.tonumber(L, -1)};
    } else if (type == LUA_STRING) {
        const char *text = lua.tolstring(L, -1, &size);
        *item = (struct item){ITEM_STRING, (uint32_t)size, .text = text};
    } else if (type == LUA_BOOLEAN) {
        *item = (struct item){ITEM_BOOLEAN, .truth = lua.toboolean(L, -1)};
    } else {
        *item = (struct item){ITEM_NODE, .node = take_object(reader, type, false)};
        return;
    }
    lua_drop(L, 1);
}

static inline void mark_index(struct item *key)
{
    if (key->kind != ITEM_NUMBER) return;
    double number = key->number;
    if (number > -0x1p53 && number < 0x1p53 && number != SIMCTL_NO_ID &&
        (double)(int64_t)number == number)
        *key = (struct item){ITEM_INDEX, .index = (int64_t)number};
}

static void read_by_api(struct reader *reader, int table)
{
    lua_State *L = reader->L;
    for (lua.pushnil(L); lua.next(L, table);) {
        struct pair *pair = LIST_ADD(L, reader->graph->pairs, struct pair);
        pop_value(reader, &pair->value);
        lua.pushvalue(L, -1);
        pop_value(reader, &pair->key);
        mark_index(&pair->key);
    }
}

static inline void read_raw(struct reader *reader, uint64_t value, struct item *item)
{
    uint32_t tag = raw_tag(value);
    if (tag >= RAW_INTEGER) {
        *item = (struct item){ITEM_NUMBER, .number = raw_number(value)};
    } else if (tag == RAW_STRING) {
        item->kind = ITEM_STRING;
        item->text = raw_string(value, &item->size);
    } else if (tag <= RAW_TRUE) {
        *item = (struct item){ITEM_BOOLEAN, .truth = tag == RAW_TRUE};
    } else {
        raw_push(reader->L, value, reader->ferry);
        pop_value(reader, item);
    }
}

static void read_directly(struct reader *reader, const struct raw_table *table)
{
    struct lua_list *pairs = &reader->graph->pairs;
    uint32_t array_size = table->array_size;
    uint32_t slot_count = table->slot_mask + 1;
    struct pair *pair =
        lua_list_add(reader->L, pairs, sizeof *pair, (size_t)array_size + slot_count);
    for (uint32_t i = 0; i < array_size; i++) {
        if (raw_tag(table->array[i]) == RAW_NIL) continue;
        pair->key = (struct item){ITEM_INDEX, .index = i};
        read_raw(reader, table->array[i], &pair++->value);
    }
    for (const struct raw_slot *slot = table->slots; slot < table->slots + slot_count; slot++) {
        if (raw_tag(slot->value) == RAW_NIL) continue;
        read_raw(reader, slot->key, &pair->key);
        mark_index(&pair->key);
        read_raw(reader, slot->value, &pair++->value);
    }
    pairs->count = (size_t)(pair - LIST_ITEMS(*pairs, struct pair));
}

/* It is on top of the stack. */
static void read_metatable(struct reader *reader, uint32_t holder)
{
    struct graph *graph = reader->graph;
    lua_State *L = reader->L;
    lua.pushvalue(L, -1);
    uint32_t number = take_object(reader, LUA_TABLE, true);
    struct node *node = graph_node(graph, number);
    *LIST_ADD(L, graph->pairs, struct pair) =
        (struct pair){{.kind = ITEM_METATABLE}, {ITEM_NODE, .node = number}};
    if (!node->mode) {
        lua.pushstring(L, "__mode");
        lua.rawget(L, -2);
        const char *mode = lua.type(L, -1) == LUA_STRING ? lua.tolstring(L, -1, NULL) : "";
        node->mode = (uint8_t)(MODE_IS_KNOWN | (strchr(mode, 'k') ? WEAK_KEYS : 0) |
                               (strchr(mode, 'v') ? WEAK_VALUES : 0));
    }
    graph_node(graph, holder)->weakness = node->mode & (WEAK_KEYS | WEAK_VALUES);
    if (node->mode != MODE_IS_KNOWN) graph->has_weak_tables = true;
}

static void read_table(struct reader *reader, uint32_t number)
{
    struct graph *graph = reader->graph;
    lua_State *L = reader->L;
    int table = reader->ferry + 1;
    uint32_t first = (uint32_t)graph->pairs.count;
    lua.rawgeti(L, VM_OBJECTS, (int)number + 1);
    if (graph->vm->script->internals.reads_tables)
        read_directly(reader, lua.topointer(L, table));
    else
        read_by_api(reader, table);
    if (lua.getmetatable(L, table)) read_metatable(reader, number);
    lua.settop(L, reader->ferry);
    struct node *node = graph_node(graph, number);
    node->first = first;
    node->count = (uint32_t)graph->pairs.count - first;
    graph_sort_pairs(graph, node);
}

void graph_take(struct graph *graph, struct vm *vm, lua_State *L, int count)
{
    int top = lua.gettop(L);
    struct reader reader = {graph, L, top + 1, top + 2};
    graph->vm = vm;
    graph->L = L;
    graph->nodes.count = graph->pairs.count = graph->blocks.count = 0;
    graph->seen_count = graph->kept_names = 0;
    graph->has_weak_tables = false;
    if (!graph->seen.items) grow_seen(graph);
    memset(graph->seen.items, 0, graph->seen.count * sizeof(struct seen));
    memset(graph->sortings, 0, sizeof graph->sortings);
    lua.pushnil(L);
    lua.createtable(L, 1, 0);
    for (int at = top - count + 1; at <= top; at++) {
        lua.pushvalue(L, at);
        take_object(&reader, lua.type(L, at), false);
    }
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        if (graph_node(graph, node)->kind <= NODE_CLOSURE) read_table(&reader, node);
    lua.settop(L, top);
}

/* The objects must not be kept from the collector. */
void graph_release(struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count + graph->kept_names; i++) {
        lua.pushnil(graph->L);
        lua.rawseti(graph->L, VM_OBJECTS, (int)i + 1);
    }
    graph->nodes.count = graph->kept_names = 0;
}
