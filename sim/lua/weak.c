/* Weak tables as they are once all garbage is gone, so that no hash depends on when that was last.
 */
#include "lua/graph.h"

static void reach(struct graph *graph, uint32_t number)
{
    struct node *node = graph_node(graph, number);
    if (node->is_alive) return;
    node->is_alive = true;
    *LIST_ADD(graph->L, graph->scratch, uint64_t) = number;
}

static void mark_alive(struct graph *graph)
{
    graph->scratch.count = 0;
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        struct node *node = graph_node(graph, i);
        node->is_alive = false;
        /* The world holds on to what it has a name for. */
        if (i == 0 || (node->text && node->kind != NODE_FOREIGN)) reach(graph, i);
    }
    for (size_t i = 0; i < graph->scratch.count; i++) {
        const struct node *node =
            graph_node(graph, (uint32_t)LIST_ITEMS(graph->scratch, uint64_t)[i]);
        for (uint32_t at = node->first; at < node->first + node->count; at++) {
            const struct pair *pair = graph_pair(graph, at);
            if (pair->key.kind == ITEM_NODE && !(node->weakness & WEAK_KEYS))
                reach(graph, pair->key.node);
            if (pair->value.kind == ITEM_NODE &&
                (!(node->weakness & WEAK_VALUES) || pair->key.kind == ITEM_METATABLE))
                reach(graph, pair->value.node);
        }
    }
}

static bool is_dead(const struct graph *graph, const struct item *item)
{
    return item->kind == ITEM_NODE && !graph_node(graph, item->node)->is_alive;
}

/* Returns whether it dropped any. */
static bool drop_dead_pairs(const struct graph *graph, struct node *node)
{
    struct pair *pairs = graph_pair(graph, node->first);
    uint32_t before = node->count;
    node->count = node->plain = 0;
    for (uint32_t i = 0; i < before; i++) {
        if (is_dead(graph, &pairs[i].key) || is_dead(graph, &pairs[i].value)) continue;
        node->plain += pairs[i].key.kind != ITEM_NODE;
        pairs[node->count++] = pairs[i];
    }
    return node->count < before;
}

void graph_drop_garbage(struct graph *graph)
{
    /* A pair that goes may have held the last of something else. */
    for (bool goes_on = graph->has_weak_tables; goes_on;) {
        mark_alive(graph);
        goes_on = false;
        for (uint32_t i = 0; i < graph->nodes.count; i++) {
            struct node *node = graph_node(graph, i);
            if (node->weakness && node->is_alive && drop_dead_pairs(graph, node)) goes_on = true;
        }
    }
}
