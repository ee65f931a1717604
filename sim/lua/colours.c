/* Colour refinement: each round mixes an object's colour with those of its neighbours, until that
 * tells no more of them apart. It cannot tell rings of two lengths apart, so a first colour also
 * has the number of objects that are linked together. */
#include <stdlib.h>
#include <string.h>

#include "lua/graph.h"

enum role { AS_HOLDER = 1, AS_KEY, AS_VALUE };

static struct colour *colour_of(const struct graph *graph, uint32_t node)
{
    return LIST_ITEMS(graph->colours, struct colour) + node;
}

static uint64_t item_colour(const struct graph *graph, const struct item *item);

/* One that has a home goes by its path, so that a change elsewhere in the state reorders nothing.
 */
static uint64_t node_colour(const struct graph *graph, uint32_t number)
{
    const struct node *node = graph_node(graph, number);
    if (node->rank == NO_NODE) return colour_of(graph, number)->now;
    if (node->depth == 0) return digest_mix(ITEM_NODE, node->deep);
    const struct item *key = &graph_pair(graph, node->via)->key;
    return digest_mix(node_colour(graph, node->parent), key->kind == ITEM_NODE
                                                            ? node->rank - graph->plain_ranks
                                                            : item_colour(graph, key));
}

static uint64_t item_colour(const struct graph *graph, const struct item *item)
{
    switch (item->kind) {
    case ITEM_INDEX: return digest_mix(item->kind, (uint64_t)item->index);
    case ITEM_STRING: return digest_text(item->text, item->size);
    case ITEM_NUMBER: return digest_number(item->number);
    case ITEM_BOOLEAN: return digest_mix(item->kind, item->truth);
    case ITEM_NODE: return node_colour(graph, item->node);
    default: return 0;
    }
}

/* The pairs that can lead to an object with no home start here. */
static uint32_t first_open_pair(const struct node *node)
{
    return node->first + (node->rank == NO_NODE ? 0 : node->plain);
}

static void enlist(struct graph *graph, const struct item *item, bool is_linked)
{
    if (!graph_is_homeless(graph, item)) return;
    const struct node *node = graph_node(graph, item->node);
    struct colour *colour = colour_of(graph, item->node);
    colour->links += is_linked;
    if (colour->is_pending) return;
    colour->is_pending = true;
    colour->leader = item->node;
    colour->now = digest_mix(node->kind == NODE_BLOCK ? block_digest(node->block) : node->kind,
                             node->text ? digest_text(node->text, strlen(node->text)) : 0);
    *LIST_ADD(graph->L, graph->scratch, uint64_t) = item->node;
}

static uint32_t leader_of(const struct graph *graph, uint32_t node)
{
    for (struct colour *own; (own = colour_of(graph, node))->leader != node;)
        node = own->leader = colour_of(graph, own->leader)->leader;
    return node;
}

static void join(const struct graph *graph, const struct item *a, const struct item *b)
{
    if (!graph_is_homeless(graph, a) || !graph_is_homeless(graph, b)) return;
    uint32_t leader = leader_of(graph, a->node);
    uint32_t other = leader_of(graph, b->node);
    if (leader == other) return;
    colour_of(graph, other)->leader = leader;
    colour_of(graph, leader)->followers += colour_of(graph, other)->followers + 1;
}

/* Lists the tables whose keys are objects, and all that only those lead to. What is only in an
 * ignored field stays out, and so changes no colour. */
static void list_nodes(struct graph *graph)
{
    graph->scratch.count = graph->colours.count = 0;
    memset(lua_list_add(graph->L, &graph->colours, sizeof(struct colour), graph->nodes.count), 0,
           graph->nodes.count * sizeof(struct colour));
    for (size_t i = 0; i < graph->ranked.count; i++) {
        uint32_t number = LIST_ITEMS(graph->ranked, uint32_t)[i];
        if (graph_node(graph, number)->plain < graph_node(graph, number)->count)
            *LIST_ADD(graph->L, graph->scratch, uint64_t) = number;
    }
    for (size_t i = 0; i < graph->scratch.count; i++) {
        struct item own = {ITEM_NODE, .node = (uint32_t)LIST_ITEMS(graph->scratch, uint64_t)[i]};
        const struct node *node = graph_node(graph, own.node);
        for (uint32_t at = first_open_pair(node); at < node->first + node->count; at++) {
            const struct pair *pair = graph_pair(graph, at);
            enlist(graph, &pair->key,
                   node->rank == NO_NODE || graph_is_homeless(graph, &pair->value));
            enlist(graph, &pair->value,
                   node->rank == NO_NODE || graph_is_homeless(graph, &pair->key));
            join(graph, &own, &pair->key);
            join(graph, &own, &pair->value);
            join(graph, &pair->key, &pair->value);
        }
    }
}

static void mix_pairs(const struct graph *graph, uint32_t number)
{
    const struct node *node = graph_node(graph, number);
    for (uint32_t at = first_open_pair(node); at < node->first + node->count; at++) {
        const struct pair *pair = graph_pair(graph, at);
        uint64_t link =
            digest_mix(digest_mix(node_colour(graph, number), item_colour(graph, &pair->key)),
                       item_colour(graph, &pair->value));
        colour_of(graph, number)->next += digest_mix(AS_HOLDER, link);
        if (pair->key.kind == ITEM_NODE)
            colour_of(graph, pair->key.node)->next += digest_mix(AS_KEY, link);
        if (pair->value.kind == ITEM_NODE)
            colour_of(graph, pair->value.node)->next += digest_mix(AS_VALUE, link);
    }
}

static int compare_colours(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

void graph_colour(struct graph *graph)
{
    list_nodes(graph);
    size_t count = graph->scratch.count;
    uint64_t *sorted = lua_list_add(graph->L, &graph->scratch, sizeof(uint64_t), count);
    const uint64_t *nodes = graph->scratch.items;
    for (size_t i = 0; i < count; i++) {
        struct colour *colour = colour_of(graph, (uint32_t)nodes[i]);
        if (colour->is_pending)
            colour->now += colour_of(graph, leader_of(graph, (uint32_t)nodes[i]))->followers;
    }
    for (size_t known = 0;;) {
        size_t pending = 0;
        size_t distinct = 0;
        for (size_t i = 0; i < count; i++) mix_pairs(graph, (uint32_t)nodes[i]);
        for (size_t i = 0; i < count; i++) {
            struct colour *colour = colour_of(graph, (uint32_t)nodes[i]);
            colour->now = digest_mix(colour->now, colour->next);
            colour->next = 0;
            if (colour->is_pending) sorted[pending++] = colour->now;
        }
        qsort(sorted, pending, sizeof *sorted, compare_colours);
        for (size_t i = 0; i < pending; i++) distinct += i == 0 || sorted[i] != sorted[i - 1];
        if (distinct == known || distinct == pending) return;
        known = distinct;
    }
}
