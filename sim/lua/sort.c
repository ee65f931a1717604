/* Puts a table's pairs in the order of their keys. */
#include <stdlib.h>
#include <string.h>

#include "lua/graph.h"

enum { FEW_PAIRS = 24, MOST_NAME_SIZE = 64 };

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

bool key_is_name(const struct item *key)
{
    bool follows_digit = true;
    for (uint32_t i = 0; i < key->size; i++) {
        uint8_t byte = (uint8_t)key->text[i];
        bool is_digit = byte - (unsigned)'0' < 10;
        if (is_digit ? follows_digit : (byte | 32U) - 'a' >= 26 && byte != '_') return false;
        follows_digit = is_digit;
    }
    return key->size - 1 < MOST_NAME_SIZE;
}

/* Lua has one copy of each string, so an address tells a key. A metatable's is NULL. */
static bool is_like(const struct sorting *sorting, const struct pair *sorted,
                    const struct pair *pairs, uint32_t count)
{
    if (sorting->count != count) return false;
    for (uint32_t i = 0; i < count; i++) {
        const struct item *known = &sorted[sorting->places[i]].key;
        if (pairs[i].key.text != known->text || pairs[i].key.kind != known->kind) return false;
    }
    return true;
}

static bool learn(struct sorting *sorting, const struct node *node, const struct pair *pairs)
{
    for (uint32_t i = 0; i < node->count; i++)
        if (pairs[i].key.kind != ITEM_METATABLE &&
            (pairs[i].key.kind != ITEM_STRING || !key_is_name(&pairs[i].key)))
            return false;
    *sorting = (struct sorting){.first = node->first, .count = node->count};
    for (uint32_t i = 0; i < node->count; i++)
        for (uint32_t j = 0; j < i; j++)
            sorting->places[compare_keys(&pairs[i].key, &pairs[j].key) > 0 ? i : j]++;
    return true;
}

/* A state has many records of few kinds, and those of one kind come with their keys in one order.
 */
static bool sort_record(struct graph *graph, const struct node *node, struct pair *pairs)
{
    struct pair given[MOST_SORTED];
    uint64_t hash = node->count;
    if (node->count > MOST_SORTED || pairs->key.kind != ITEM_STRING) return false;
    for (uint32_t i = 0; i < node->count; i++) hash = hash * 31 + (uint64_t)pairs[i].key.index;
    struct sorting *sorting = &graph->sortings[(hash * 0x9e3779b97f4a7c15 >> 32) % SORTINGS];
    if (!is_like(sorting, graph_pair(graph, sorting->first), pairs, node->count) &&
        !learn(sorting, node, pairs))
        return false;
    memcpy(given, pairs, node->count * sizeof *pairs);
    for (uint32_t i = 0; i < node->count; i++) pairs[sorting->places[i]] = given[i];
    return true;
}

void graph_sort_pairs(struct graph *graph, struct node *node)
{
    node->plain = node->count;
    if (node->count == 0) return;
    struct pair *pairs = graph_pair(graph, node->first);
    node->is_record = sort_record(graph, node, pairs);
    if (!node->is_record) sort_pairs(pairs, node->count);
    while (node->plain > 0 && pairs[node->plain - 1].key.kind == ITEM_NODE) node->plain--;
}
