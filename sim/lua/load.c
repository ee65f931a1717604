/* Reads what save.c writes. A snapshot may come from a recording, so none of it is trusted. */
#include <string.h>

#include "lua/vm.h"

/* More room than a snapshot's own size calls for is given only up to this many slots. */
enum { MOST_SPARE_ROOM = 1 << 24 };

struct loader {
    struct vm *vm;
    lua_State *L;
    struct graph *graph; /* only its nodes' kinds and blocks */
    const uint8_t *at, *end;
    uint64_t room_left;
    int closures; /* on the stack: a table from each closure to its pairs */
};

static void need(const struct loader *loader, bool condition)
{
    if (!condition) lua_raise(loader->L, "the snapshot is damaged, or is not of a Lua game");
}

static inline const char *take(struct loader *loader, uint64_t size)
{
    need(loader, size <= (uint64_t)(loader->end - loader->at));
    loader->at += size;
    return (const char *)loader->at - size;
}

static inline uint64_t take_count(struct loader *loader)
{
    uint64_t count = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = (uint8_t)*take(loader, 1);
        need(loader, shift < 64);
        count |= (uint64_t)(byte & 127) << shift;
        if (byte < 128) return count;
    }
}

static inline void push_text(struct loader *loader)
{
    uint64_t size = take_count(loader);
    lua.pushlstring(loader->L, take(loader, size), (size_t)size);
}

static uint32_t take_node(struct loader *loader)
{
    uint64_t node = take_count(loader);
    need(loader, node < loader->graph->nodes.count);
    return (uint32_t)node;
}

static inline void push_item(struct loader *loader, uint64_t kind)
{
    lua_State *L = loader->L;
    double number = 0;
    switch (kind) {
    case ITEM_INDEX: lua.pushnumber(L, (double)(int64_t)take_count(loader)); break;
    case ITEM_STRING: push_text(loader); break;
    case ITEM_BOOLEAN: lua.pushboolean(L, take_count(loader) != 0); break;
    case ITEM_NODE: lua.rawgeti(L, VM_OBJECTS, (int)take_node(loader) + 1); break;
    default:
        need(loader, kind == ITEM_NUMBER);
        memcpy(&number, take(loader, sizeof number), sizeof number);
        lua.pushnumber(L, number);
    }
}

static int take_room(struct loader *loader)
{
    uint64_t room = take_count(loader);
    if (room > loader->room_left) return 0;
    loader->room_left -= room;
    return (int)room;
}

static void empty_table(lua_State *L)
{
    for (lua.pushnil(L); lua.next(L, -2);) {
        lua_drop(L, 1);
        lua.pushvalue(L, -1);
        lua.pushnil(L);
        lua.rawset(L, -4);
    }
    lua.pushnil(L);
    lua.setmetatable(L, -2);
}

/* The object to fill, or nil, is on top of the stack. These leave the one that is filled there. */

static void make_table(struct loader *loader)
{
    lua_State *L = loader->L;
    int list_room = take_room(loader);
    int other_room = take_room(loader);
    if (lua.type(L, -1) == LUA_TABLE) {
        empty_table(L);
        return;
    }
    lua_drop(L, 1);
    lua.createtable(L, list_room, other_room);
}

static bool is_block_of(struct loader *loader, struct block *block, const char *type,
                        size_t type_size, size_t size)
{
    if (lua.type(loader->L, -1) != LUA_CDATA) return false;
    block->bytes = lua.topointer(loader->L, -1);
    block->shape = shape_of_top(loader->vm, loader->L, &block->size);
    return block->shape && !block->shape->refusal && block->size == size &&
           strlen(block->shape->name) == type_size &&
           memcmp(block->shape->name, type, type_size) == 0;
}

static void make_block(struct loader *loader, struct block *block)
{
    lua_State *L = loader->L;
    size_t type_size = (size_t)take_count(loader);
    const char *type = take(loader, type_size);
    size_t size = (size_t)take_count(loader);
    const char *bytes = take(loader, size);
    if (!is_block_of(loader, block, type, type_size, size)) {
        lua_drop(L, 1);
        vm_push_glue(L, "ctypes", "new");
        lua.pushlstring(L, type, type_size);
        lua.pushnumber(L, (double)size);
        lua.call(L, 2, 1);
        need(loader, lua.type(L, -1) == LUA_CDATA);
        block->bytes = lua.topointer(L, -1);
        block->shape = shape_of_top(loader->vm, L, &block->size);
        need(loader, block->shape && !block->shape->refusal && block->size == size);
    }
    memcpy(block->bytes, bytes, size);
}

static void make_node(struct loader *loader, int home)
{
    lua_State *L = loader->L;
    uint64_t kind = take_count(loader);
    size_t name_size = (size_t)take_count(loader);
    struct node node = {.kind = (enum node_kind)kind};
    need(loader, kind < NODE_FOREIGN && (name_size > 0 || kind != NODE_NAMED));
    /* An object of the world stays the one that the game's code knows. */
    if (name_size > 0) {
        vm_push_glue(L, "world", "find_for_snapshot");
        lua.pushlstring(L, take(loader, name_size), name_size);
        lua.call(L, 1, 1);
    } else if (home) {
        lua.pushvalue(L, home);
    } else {
        lua.pushnil(L);
    }
    if (kind == NODE_TABLE) make_table(loader);
    if (kind == NODE_BLOCK) make_block(loader, &node.block);
    if (kind == NODE_CLOSURE) {
        lua_drop(L, 1);
        vm_push_glue(L, "closures", "new");
        push_text(loader);
        lua.call(L, 1, 1);
    }
    *LIST_ADD(L, loader->graph->nodes, struct node) = node;
    lua.rawseti(L, VM_OBJECTS, (int)loader->graph->nodes.count);
}

static const char *take_pointer(void *context, uint8_t *slot, const char *name, size_t *size)
{
    (void)name, (void)size;
    struct loader *loader = context;
    uint64_t target = take_count(loader);
    uint8_t *address = NULL;
    if (target > 0) {
        uint64_t offset = take_count(loader);
        need(loader, target <= loader->graph->nodes.count);
        const struct node *node = graph_node(loader->graph, (uint32_t)target - 1);
        need(loader, node->kind == NODE_BLOCK && offset <= node->block.size);
        address = node->block.bytes + offset;
    }
    memcpy(slot, &address, sizeof address);
    return NULL;
}

static void fill_node(struct loader *loader, uint32_t number)
{
    lua_State *L = loader->L;
    const struct node *node = graph_node(loader->graph, number);
    if (node->kind == NODE_BLOCK)
        block_visit(node->block, "", SIMCTL_NO_ID,
                    &(struct block_visitor){NULL, take_pointer, loader});
    if (node->kind > NODE_CLOSURE) return;
    lua.rawgeti(L, VM_OBJECTS, (int)number + 1);
    if (node->kind == NODE_CLOSURE) {
        lua.createtable(L, 0, 0);
        lua.insert(L, -2);
        lua.pushvalue(L, -2);
        lua.rawset(L, loader->closures);
    }
    for (uint64_t count = take_count(loader); count > 0; count--) {
        uint64_t kind = take_count(loader);
        if (kind != ITEM_METATABLE) push_item(loader, kind);
        push_item(loader, take_count(loader));
        if (kind != ITEM_METATABLE) {
            lua.rawset(L, -3);
            continue;
        }
        need(loader, lua.type(L, -1) == LUA_TABLE);
        lua.setmetatable(L, -2);
    }
    lua_drop(L, 1);
}

void graph_load(struct vm *vm, const void *buffer, size_t size, int home, int count)
{
    lua_State *L = vm->L;
    struct graph *graph = &vm->script->graph;
    struct loader loader = {
        vm, L, graph, buffer, (const uint8_t *)buffer + size, size + MOST_SPARE_ROOM, 0};
    uint32_t magic = 0;
    memcpy(&magic, take(&loader, sizeof magic), sizeof magic);
    need(&loader, magic == SNAPSHOT_MAGIC);
    vm_push_glue(L, "files", "catch_up");
    push_text(&loader);
    lua.call(L, 1, 0);

    lua.createtable(L, 0, 0);
    loader.closures = lua.gettop(L);
    graph->L = L;
    graph->nodes.count = graph->kept_names = 0;
    uint64_t nodes = take_count(&loader);
    need(&loader, nodes > 0);
    for (uint64_t i = 0; i < nodes; i++) make_node(&loader, i == 0 ? home : 0);
    for (uint32_t i = 0; i < nodes; i++) fill_node(&loader, i);
    need(&loader, loader.at == loader.end);
    lua.pushnil(L);
    if (lua.next(L, loader.closures)) {
        vm_push_glue(L, "closures", "fill");
        lua.pushvalue(L, loader.closures);
        lua.call(L, 1, 0);
    }
    lua.settop(L, loader.closures - 1);
    for (int i = 1; i <= count; i++) lua.rawgeti(L, VM_OBJECTS, i);
    graph_release(graph);
}
