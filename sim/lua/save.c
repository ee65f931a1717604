/* A snapshot holds data and names, and never code. Counts are LEB128, and text is a count and
 * bytes.
 *
 *     magic, the modules that were required late, the number of nodes
 *     each node:   its kind and its name in the world, or ""; then
 *                  a table's room, a closure's function, or an FFI object's type and bytes
 *     each node:   a table's or closure's pairs, or where an FFI object's pointers lead
 */
#include <string.h>

#include "lua/vm.h"

struct saver {
    struct graph *graph;
    uint8_t *buffer;
    size_t size, capacity;
    uint32_t node;
    size_t block_start; /* in the buffer, of the FFI object that was put last */
};

static inline void put(struct saver *saver, const void *bytes, size_t size)
{
    if (size > 0 && saver->size + size <= saver->capacity)
        memcpy(saver->buffer + saver->size, bytes, size);
    saver->size += size;
}

static inline void put_count(struct saver *saver, uint64_t count)
{
    for (; count > 127; count >>= 7) put(saver, &(uint8_t){(uint8_t)(count | 128)}, 1);
    put(saver, &(uint8_t){(uint8_t)count}, 1);
}

static inline void put_text(struct saver *saver, const void *text, size_t size)
{
    put_count(saver, size);
    put(saver, text, size);
}

static void put_name(struct saver *saver, const char *name)
{
    put_text(saver, name, name ? strlen(name) : 0);
}

static inline void put_item(struct saver *saver, const struct item *item)
{
    put_count(saver, item->kind);
    if (item->kind == ITEM_STRING) put_text(saver, item->text, item->size);
    if (item->kind == ITEM_NUMBER) put(saver, &item->number, sizeof item->number);
    if (item->kind == ITEM_INDEX) put_count(saver, (uint64_t)item->index);
    if (item->kind == ITEM_BOOLEAN) put_count(saver, item->truth);
    if (item->kind == ITEM_NODE) put_count(saver, item->node);
}

static const char *erase_pointer(void *context, uint8_t *slot, const char *name, size_t *size)
{
    (void)name, (void)size;
    const struct saver *saver = context;
    size_t offset = (size_t)(slot - graph_node(saver->graph, saver->node)->block.bytes);
    if (saver->size <= saver->capacity)
        memset(saver->buffer + saver->block_start + offset, 0, sizeof(void *));
    return NULL;
}

static const char *put_pointer(void *context, uint8_t *slot, const char *name, size_t *size)
{
    (void)size;
    struct saver *saver = context;
    const uint8_t *address = NULL;
    memcpy(&address, slot, sizeof address);
    uint32_t target = address ? graph_block_at(saver->graph, address, false) : NO_NODE;
    if (address && target == NO_NODE) graph_refuse_pointer(saver->graph, saver->node, name);
    put_count(saver, address ? target + 1 : 0);
    if (address)
        put_count(saver, (uint64_t)(address - graph_node(saver->graph, target)->block.bytes));
    return NULL;
}

/* How much room a table has for other keys varies from run to run, and matters only for `#`. */
static void put_room(struct saver *saver, const struct node *node)
{
    uint32_t room[2];
    internals_table_room(&saver->graph->vm->script->internals, node->block.bytes, room);
    if (node->count == 0 || graph_pair(saver->graph, node->first)->key.kind != ITEM_INDEX)
        room[1] = node->count;
    put_count(saver, room[0]);
    put_count(saver, room[1]);
}

static void put_node(struct saver *saver, const struct node *node)
{
    lua_State *L = saver->graph->L;
    if (node->kind == NODE_FOREIGN) graph_refuse(saver->graph, saver->node);
    put_count(saver, node->kind);
    put_name(saver, node->text);
    if (node->kind == NODE_TABLE) put_room(saver, node);
    if (node->kind == NODE_CLOSURE) {
        lua.rawgeti(L, VM_OBJECTS, (int)saver->node + 1);
        lua.getfield(L, -1, "function");
        put_name(saver, lua.tolstring(L, -1, NULL));
        lua_drop(L, 2);
    }
    if (node->kind != NODE_BLOCK) return;
    put_name(saver, node->block.shape->name);
    put_text(saver, node->block.bytes, node->block.size);
    saver->block_start = saver->size - node->block.size;
    block_visit(node->block, "", SIMCTL_NO_ID, &(struct block_visitor){NULL, erase_pointer, saver});
}

static void put_members(struct saver *saver, const struct node *node)
{
    if (node->kind == NODE_BLOCK)
        block_visit(node->block, "", SIMCTL_NO_ID,
                    &(struct block_visitor){NULL, put_pointer, saver});
    if (node->kind > NODE_CLOSURE) return;
    put_count(saver, node->count);
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        put_item(saver, &graph_pair(saver->graph, i)->key);
        put_item(saver, &graph_pair(saver->graph, i)->value);
    }
}

size_t graph_save(struct graph *graph, void *buffer, size_t capacity)
{
    struct saver saver = {.graph = graph, .buffer = buffer, .capacity = capacity};
    put(&saver, &(uint32_t){SNAPSHOT_MAGIC}, sizeof(uint32_t));
    vm_push_glue(graph->L, "files", "late");
    put_name(&saver, lua.tolstring(graph->L, -1, NULL));
    lua_drop(graph->L, 1);
    put_count(&saver, graph->nodes.count);
    for (saver.node = 0; saver.node < graph->nodes.count; saver.node++)
        put_node(&saver, graph_node(graph, saver.node));
    for (saver.node = 0; saver.node < graph->nodes.count; saver.node++)
        put_members(&saver, graph_node(graph, saver.node));
    return saver.size;
}
