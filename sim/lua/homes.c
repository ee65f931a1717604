/* Gives each object its home, breadth first. */
#include <stdlib.h>
#include <string.h>

#include "lua/graph.h"

/* A list or a tree would otherwise have as many paths as nodes, each longer than the last. */
enum { MOST_DEPTH = 12, MOST_REPEATS = 2 };

/* The `ignore` list as a tree of names, whose root is step 0. Indices are no steps. */
struct step {
    const char *name;
    size_t size;
    uint32_t parent;
    bool is_last;
};

struct finder {
    struct graph *graph;
    size_t done;   /* how many of the ranked nodes have given homes to their members */
    bool has_keys; /* that are objects */
    bool has_colours;
};

static uint32_t find_step(const struct graph *graph, uint32_t parent, const char *name, size_t size)
{
    const struct step *steps = graph->patterns.items;
    for (uint32_t i = 1; i < graph->patterns.count; i++)
        if (steps[i].parent == parent && steps[i].size == size &&
            memcmp(steps[i].name, name, size) == 0)
            return i;
    return NO_NODE;
}

static void read_patterns(struct graph *graph, const char *list)
{
    uint32_t at = 0;
    graph->patterns.count = 0;
    *LIST_ADD(graph->L, graph->patterns, struct step) = (struct step){0};
    for (;; list++) {
        size_t size = strcspn(list, ",.[*] ");
        uint32_t next = size ? find_step(graph, at, list, size) : at;
        if (next == NO_NODE) {
            next = (uint32_t)graph->patterns.count;
            *LIST_ADD(graph->L, graph->patterns, struct step) =
                (struct step){list, size, at, false};
        }
        at = next;
        list += size;
        if (*list && *list != ',') continue;
        LIST_ITEMS(graph->patterns, struct step)[at].is_last = at > 0;
        at = 0;
        if (!*list) return;
    }
}

static bool is_repeat(const struct graph *graph, const struct node *holder, const struct item *key)
{
    if (key->kind != ITEM_STRING) return false;
    for (; holder->depth > 0; holder = graph_node(graph, holder->parent)) {
        const struct item *step = &graph_pair(graph, holder->via)->key;
        if (step->kind == ITEM_STRING && step->text == key->text) return true;
    }
    return false;
}

static void settle(struct graph *graph, uint32_t number, uint32_t parent, uint32_t via,
                   uint32_t ignore)
{
    struct node *node = graph_node(graph, number);
    const struct node *holder = graph_node(graph, parent);
    const struct item *key = &graph_pair(graph, via)->key;
    node->rank = (uint32_t)graph->ranked.count;
    *LIST_ADD(graph->L, graph->ranked, uint32_t) = number;
    node->parent = parent;
    node->via = via;
    node->is_key = key->kind == ITEM_NODE && key->node == number;
    node->ignore = ignore;
    node->depth = (uint8_t)(holder->depth + 1);
    if (node->count == 0) return;
    node->repeats = (uint8_t)(holder->repeats + is_repeat(graph, holder, key));
    if (node->depth <= MOST_DEPTH && node->repeats <= MOST_REPEATS) return;
    *LIST_ADD(graph->L, graph->deep, uint32_t) = number;
    node->deep = (uint32_t)graph->deep.count;
    node->depth = node->repeats = 0;
}

static void spread(struct finder *finder)
{
    struct graph *graph = finder->graph;
    for (; finder->done < graph->ranked.count; finder->done++) {
        uint32_t number = LIST_ITEMS(graph->ranked, uint32_t)[finder->done];
        const struct node *node = graph_node(graph, number);
        if (node->plain < node->count) finder->has_keys = true;
        for (uint32_t i = node->first; i < node->first + node->plain; i++) {
            const struct pair *pair = graph_pair(graph, i);
            uint32_t step = node->ignore;
            if (step != NO_NODE && pair->key.kind != ITEM_INDEX) {
                step = pair->key.kind == ITEM_STRING
                           ? find_step(graph, step, pair->key.text, pair->key.size)
                           : NO_NODE;
                if (step != NO_NODE && LIST_ITEMS(graph->patterns, struct step)[step].is_last) {
                    LIST_ITEMS(graph->ignored, bool)[i] = true;
                    continue;
                }
            }
            if (graph_is_homeless(graph, &pair->value))
                settle(graph, pair->value.node, number, i, step);
        }
    }
}

/* Keys that have homes come first. */
static int compare_keys(const void *first, const void *second, void *context)
{
    const struct graph *graph = context;
    uint32_t a = ((const struct pair *)first)->key.node;
    uint32_t b = ((const struct pair *)second)->key.node;
    uint64_t x = graph_node(graph, a)->rank;
    uint64_t y = graph_node(graph, b)->rank;
    if (x == NO_NODE && y == NO_NODE) {
        x = graph_colour_of(graph, a);
        y = graph_colour_of(graph, b);
    }
    return (x > y) - (x < y);
}

/* Where a table's keys are objects, as in a set, they go by their homes. Those that are held
 * nowhere else go by their colours. */
static void settle_keys(struct finder *finder, uint32_t holder)
{
    struct graph *graph = finder->graph;
    const struct node *node = graph_node(graph, holder);
    uint32_t from = node->first + node->plain;
    uint32_t end = node->first + node->count;
    for (uint32_t i = from; i < end && !finder->has_colours; i++) {
        finder->has_colours = graph_is_homeless(graph, &graph_pair(graph, i)->key);
        if (finder->has_colours) graph_colour(graph);
    }
    qsort_r(graph_pair(graph, from), end - from, sizeof(struct pair), compare_keys, graph);
    for (uint32_t i = from; i < end; i++)
        if (graph_is_homeless(graph, &graph_pair(graph, i)->key))
            settle(graph, graph_pair(graph, i)->key.node, holder, i, NO_NODE);
    spread(finder);
    for (uint32_t i = from; i < end; i++)
        if (graph_is_homeless(graph, &graph_pair(graph, i)->value))
            settle(graph, graph_pair(graph, i)->value.node, holder, i, NO_NODE);
    spread(finder);
}

void graph_find_homes(struct graph *graph, const char *ignore)
{
    struct finder finder = {.graph = graph};
    struct node *root = graph_node(graph, 0);
    graph->ranked.count = graph->deep.count = graph->ignored.count = graph->text.count = 0;
    root->rank = 0;
    root->parent = NO_NODE;
    root->ignore = ignore ? 0 : NO_NODE;
    *LIST_ADD(graph->L, graph->ranked, uint32_t) = 0;
    if (ignore) {
        read_patterns(graph, ignore);
        memset(lua_list_add(graph->L, &graph->ignored, sizeof(bool), graph->pairs.count), 0,
               graph->pairs.count * sizeof(bool));
    }
    spread(&finder);
    graph->plain_ranks = (uint32_t)graph->ranked.count;
    for (size_t i = 0; finder.has_keys && i < graph->ranked.count; i++) {
        uint32_t number = LIST_ITEMS(graph->ranked, uint32_t)[i];
        if (graph_node(graph, number)->plain < graph_node(graph, number)->count)
            settle_keys(&finder, number);
    }
}
