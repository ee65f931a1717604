#include "lua/graph.h"

#include <stdlib.h>
#include <string.h>

#include "lua/vm.h"

enum { FEW_PAIRS = 24, FIRST_SEEN_SLOTS = 256 };

struct seen {
    uintptr_t address;
    uint32_t node;
};

struct reader {
    struct graph *graph;
    lua_State *L;
    int cells; /* where on the stack the table of closures' upvalues is, once there is one */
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
    for (size_t i = 0; i < old.count; i++) {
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

static void classify(struct reader *reader, int type, bool is_metatable, struct node *node)
{
    lua_State *L = reader->L;
    if (type == LUA_TABLE) {
        node->text = is_metatable ? vm_name_of_top(L) : NULL;
        node->kind = node->text ? NODE_NAMED : NODE_TABLE;
    } else if (type == LUA_FUNCTION) {
        node->kind = NODE_NAMED;
        node->text = vm_name_of_top(L);
        if (!node->text) open_closure(reader, node);
    } else if (type == LUA_CDATA) {
        node->block.shape = shape_of_top(reader->graph->vm, L, &node->block.size);
        node->text = node->block.shape ? node->block.shape->refusal : vm_name_of_top(L);
        node->kind = node->block.shape ? (node->text ? NODE_FOREIGN : NODE_BLOCK)
                     : node->text      ? NODE_NAMED
                                       : NODE_FOREIGN;
        if (node->kind == NODE_FOREIGN && !node->text) node->text = "a C type made in the match";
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

static inline void read_key(struct reader *reader, struct item *key)
{
    lua_State *L = reader->L;
    int type = lua.type(L, -1);
    size_t size = 0;
    if (type == LUA_STRING) {
        const char *text = lua.tolstring(L, -1, &size);
        *key = (struct item){ITEM_STRING, (uint32_t)size, .text = text};
    } else if (type == LUA_NUMBER) {
        double number = lua.tonumber(L, -1);
        bool is_index = number > -0x1p53 && number < 0x1p53 && number != SIMCTL_NO_ID &&
                        (double)(int64_t)number == number;
        *key = is_index ? (struct item){ITEM_INDEX, .index = (int64_t)number}
                        : (struct item){ITEM_NUMBER, .number = number};
    } else {
        lua.pushvalue(L, -1);
        pop_value(reader, key);
    }
}

/* Objects tie: they are put in order once they have homes. */
static inline int compare_keys(const struct item *a, const struct item *b)
{
    if (a->kind != b->kind) return (int)a->kind - (int)b->kind;
    if (a->kind == ITEM_STRING) {
        if (*a->text != *b->text) return (uint8_t)*a->text - (uint8_t)*b->text;
        int order = memcmp(a->text, b->text, a->size < b->size ? a->size : b->size);
        return order ? order : (a->size > b->size) - (a->size < b->size);
    }
    if (a->kind == ITEM_INDEX) return (a->index > b->index) - (a->index < b->index);
    if (a->kind == ITEM_NUMBER) return (a->number > b->number) - (a->number < b->number);
    return a->kind == ITEM_BOOLEAN ? a->truth - b->truth : 0;
}

static int compare_pairs(const void *a, const void *b)
{
    return compare_keys(&((const struct pair *)a)->key, &((const struct pair *)b)->key);
}

static void sort_pairs(struct pair *pairs, size_t count)
{
    size_t sorted = 1;
    while (sorted < count && compare_keys(&pairs[sorted - 1].key, &pairs[sorted].key) <= 0)
        sorted++;
    if (sorted + FEW_PAIRS < count) {
        qsort(pairs, count, sizeof *pairs, compare_pairs);
        return;
    }
    for (; sorted < count; sorted++) {
        struct pair pair = pairs[sorted];
        size_t at = sorted;
        for (; at > 0 && compare_keys(&pairs[at - 1].key, &pair.key) > 0; at--)
            pairs[at] = pairs[at - 1];
        pairs[at] = pair;
    }
}

static void read_table(struct reader *reader, uint32_t number)
{
    struct graph *graph = reader->graph;
    lua_State *L = reader->L;
    int table = reader->cells + 1;
    uint32_t first = (uint32_t)graph->pairs.count;
    lua.rawgeti(L, VM_OBJECTS, (int)number + 1);
    for (lua.pushnil(L); lua.next(L, table);) {
        struct pair *pair = LIST_ADD(L, graph->pairs, struct pair);
        pop_value(reader, &pair->value);
        read_key(reader, &pair->key);
    }
    if (lua.getmetatable(L, table))
        *LIST_ADD(L, graph->pairs, struct pair) = (struct pair){
            {.kind = ITEM_METATABLE}, {ITEM_NODE, .node = take_object(reader, LUA_TABLE, true)}};
    lua.settop(L, reader->cells);
    struct node *node = graph_node(graph, number);
    node->first = first;
    node->plain = node->count = (uint32_t)graph->pairs.count - first;
    if (node->count == 0) return;
    struct pair *pairs = graph_pair(graph, first);
    sort_pairs(pairs, node->count);
    while (node->plain > 0 && pairs[node->plain - 1].key.kind == ITEM_NODE) node->plain--;
}

void graph_take(struct graph *graph, struct vm *vm, lua_State *L, int count)
{
    int top = lua.gettop(L);
    struct reader reader = {graph, L, top + 1};
    graph->vm = vm;
    graph->L = L;
    graph->nodes.count = graph->pairs.count = graph->blocks.count = 0;
    graph->seen_count = graph->kept_names = 0;
    if (graph->seen.items) memset(graph->seen.items, 0, graph->seen.count * sizeof(struct seen));
    lua.pushnil(L);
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
