/* Homes as text, spelt as the rest of simctl spells the paths that are described. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lua/vm.h"

static const char remedy[] = "keep plain data there, or give the game `save` and `load`";

static void put(struct graph *graph, struct lua_list *text, const char *more, size_t size)
{
    memcpy(lua_list_add(graph->L, text, 1, size), more, size);
}

static void put_text(struct graph *graph, const char *more)
{
    put(graph, &graph->text, more, strlen(more));
}

static void put_index(struct graph *graph, int64_t index)
{
    char digits[24];
    char *at = digits + sizeof digits;
    *--at = ']';
    for (int64_t left = llabs(index); left > 0 || *at == ']'; left /= 10)
        *--at = (char)('0' + left % 10);
    if (index < 0) *--at = '-';
    *--at = '[';
    put(graph, &graph->text, at, (size_t)(digits + sizeof digits - at));
}

/* Would it read as something else in a path? */
static bool needs_quotes(const struct item *key)
{
    for (uint32_t i = 0; i < key->size; i++)
        if ((uint8_t)key->text[i] < ' ' || strchr(".[(*", key->text[i])) return true;
    return key->size == 0;
}

/* Lua keeps the text, beside the graph's objects. */
static const char *keep_name(struct graph *graph)
{
    lua.pushlstring(graph->L, graph->name.items, graph->name.count);
    const char *text = lua.tolstring(graph->L, -1, NULL);
    lua.rawseti(graph->L, VM_OBJECTS, (int)(graph->nodes.count + ++graph->kept_names));
    return text;
}

const char *graph_key_name(struct graph *graph, const struct item *key)
{
    struct lua_list *name = &graph->name;
    char piece[40];
    if (key->kind == ITEM_METATABLE) return "(metatable)";
    if (key->kind == ITEM_BOOLEAN) return key->truth ? "[true]" : "[false]";
    if (key->kind == ITEM_STRING && !needs_quotes(key)) return key->text;
    name->count = 0;
    if (key->kind == ITEM_NUMBER) {
        snprintf(piece, sizeof piece, "[%.17g]", key->number);
        char *comma = strchr(piece, ','); /* from the user's locale */
        if (comma) *comma = '.';
        put(graph, name, piece, strlen(piece));
        return keep_name(graph);
    }
    put(graph, name, "[\"", 2);
    for (uint32_t i = 0; i < key->size; i++) {
        uint8_t byte = (uint8_t)key->text[i];
        bool is_plain = byte >= ' ' && byte != '"' && byte != '\\';
        put(graph, name, piece,
            (size_t)snprintf(piece, sizeof piece, is_plain ? "%c" : "\\%03d", byte));
    }
    put(graph, name, "\"]", 2);
    return keep_name(graph);
}

static void put_path(struct graph *graph, uint32_t number)
{
    const struct node *node = graph_node(graph, number);
    if (node->deep) {
        put_text(graph, "(deep)");
        put_index(graph, node->deep);
        return;
    }
    if (node->parent == NO_NODE) return;
    const struct node *holder = graph_node(graph, node->parent);
    const struct item *key = &graph_pair(graph, node->via)->key;
    put_path(graph, node->parent);
    if (key->kind == ITEM_INDEX) {
        put_index(graph, key->index);
        return;
    }
    if (node->parent != 0) put_text(graph, ".");
    put_text(graph, key->kind == ITEM_NODE ? "(keys)" : graph_key_name(graph, key));
    if (key->kind != ITEM_NODE) return;
    put_index(graph, node->via - holder->first - holder->plain + 1);
    put_text(graph, node->is_key ? ".key" : ".value");
}

const char *graph_reference(struct graph *graph, uint32_t number, size_t *size)
{
    struct node *node = graph_node(graph, number);
    if (node->path_size == 0) {
        node->path = (uint32_t)graph->text.count;
        put_text(graph, node->kind == NODE_NAMED ? "=> " : "-> ");
        if (node->kind == NODE_NAMED)
            put_text(graph, node->text);
        else if (number == 0 || node->rank == NO_NODE)
            put_text(graph, number == 0 ? "the state" : "a variable");
        else
            put_path(graph, number);
        node->path_size = (uint32_t)graph->text.count - node->path;
        put(graph, &graph->text, "", 1);
    }
    *size = node->path_size;
    return LIST_ITEMS(graph->text, char) + node->path;
}

static int compare_addresses(const void *a, const void *b, void *graph)
{
    uintptr_t x = (uintptr_t)graph_node(graph, *(const uint32_t *)a)->block.bytes;
    uintptr_t y = (uintptr_t)graph_node(graph, *(const uint32_t *)b)->block.bytes;
    return (x > y) - (x < y);
}

static void list_blocks(struct graph *graph)
{
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = graph_node(graph, i);
        if (node->kind == NODE_BLOCK && !shape_is_value(node->block.shape))
            *LIST_ADD(graph->L, graph->blocks, uint32_t) = i;
    }
    if (graph->blocks.count > 0)
        qsort_r(graph->blocks.items, graph->blocks.count, sizeof(uint32_t), compare_addresses,
                graph);
}

uint32_t graph_block_at(struct graph *graph, const void *address, bool needs_home)
{
    if (graph->blocks.count == 0) list_blocks(graph);
    const uint32_t *blocks = graph->blocks.items;
    size_t low = 0;
    for (size_t high = graph->blocks.count; low < high;) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)graph_node(graph, blocks[middle])->block.bytes <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0) return NO_NODE;
    const struct node *node = graph_node(graph, blocks[low - 1]);
    bool is_inside = (uintptr_t)address - (uintptr_t)node->block.bytes <= node->block.size;
    return is_inside && (!needs_home || node->rank != NO_NODE) ? blocks[low - 1] : NO_NODE;
}

static const char *place_of(struct graph *graph, uint32_t node)
{
    size_t size = 0;
    if (graph_node(graph, 0)->rank == NO_NODE) graph_find_homes(graph, NULL);
    return graph_reference(graph, node, &size) + REFERENCE_MARK_SIZE;
}

void graph_refuse(struct graph *graph, uint32_t node)
{
    lua_raise(graph->L, "%.300s is %s, which simctl can neither hash nor save; %s",
              place_of(graph, node), graph_node(graph, node)->text, remedy);
}

void graph_refuse_pointer(struct graph *graph, uint32_t node, const char *field)
{
    bool is_member = *field && !shape_is_value(graph_node(graph, node)->block.shape);
    lua_raise(graph->L,
              "%s%.100s%s%.300s points outside the state, where simctl can neither hash nor save; "
              "keep the FFI object that it points to in the state too, or give the game `save` and "
              "`load`",
              is_member ? "`" : "", is_member ? field : "", is_member ? "` in " : "",
              place_of(graph, node));
}
