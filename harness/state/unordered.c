#include "state/unordered.h"

#include <string.h>

#include "base/bytes.h"

/* Nodes link by index. Node 0 is the outermost group, so 0 also ends a list. */
struct node {
    struct column *column;
    size_t key, data, size; /* in `bytes` */
    uint32_t count;
    uint32_t first, last, next;
};

static struct node *node_at(const struct unordered *unordered, uint32_t index)
{
    return BUFFER_ITEMS(unordered->nodes, struct node) + index;
}

static bool is_keyed(const struct column *column)
{
    return column->parent->type == COLUMN_UNORDERED;
}

uint8_t *unordered_add(struct unordered *unordered, struct column *column, const char *name,
                       uint32_t count, size_t size)
{
    uint32_t index = (uint32_t)BUFFER_COUNT(unordered->nodes, struct node);
    struct node node = {
        .column = column, .key = unordered->bytes.size, .size = size, .count = count};
    if (is_keyed(column) && !buffer_append(&unordered->bytes, name, strlen(name) + 1)) return NULL;
    node.data = unordered->bytes.size;
    if (!buffer_append(&unordered->nodes, &node, sizeof node)) return NULL;
    if (unordered->depth > 0) {
        struct node *group = node_at(unordered, unordered->open[unordered->depth - 1]);
        *(group->last ? &node_at(unordered, group->last)->next : &group->first) = index;
        group->last = index;
    }
    if (column->type >= COLUMN_GROUP) unordered->open[unordered->depth++] = index;
    return buffer_extend(&unordered->bytes, size);
}

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_columns(const struct column *a, const struct column *b)
{
    if (a == b) return 0;
    int order = strcmp(a->name, b->name);
    return order ? order : compare_numbers(a->type, b->type);
}

static int compare_deeply(const struct unordered *unordered, uint32_t a, uint32_t b)
{
    const struct node *x = node_at(unordered, a);
    const struct node *y = node_at(unordered, b);
    const uint8_t *bytes = unordered->bytes.data;
    int order = compare_columns(x->column, y->column);
    if (order == 0 && is_keyed(x->column))
        order = strcmp((const char *)bytes + x->key, (const char *)bytes + y->key);
    if (order == 0) order = compare_numbers(x->count, y->count);
    if (order != 0) return order;
    if (x->column->type < COLUMN_GROUP) return memcmp(bytes + x->data, bytes + y->data, x->size);
    order = compare_numbers((int64_t)load_u64(bytes + x->data), (int64_t)load_u64(bytes + y->data));
    for (a = x->first, b = y->first; order == 0 && a && b;) {
        order = compare_deeply(unordered, a, b);
        a = node_at(unordered, a)->next;
        b = node_at(unordered, b)->next;
    }
    return order ? order : compare_numbers(a != 0, b != 0);
}

/* In an ordered group, entries of one path keep their order. */
static bool comes_after(const struct unordered *unordered, uint32_t a, uint32_t b)
{
    const struct column *column = node_at(unordered, a)->column;
    if (is_keyed(column)) return compare_deeply(unordered, a, b) > 0;
    return compare_columns(column, node_at(unordered, b)->column) > 0;
}

/* A stable merge sort of the `count` nodes at the head of `list`, which it moves past them. qsort
 * will not do: it takes no context, is not stable, and may allocate. */
static uint32_t sort(const struct unordered *unordered, uint32_t *list, uint32_t count)
{
    if (count == 1) {
        uint32_t only = *list;
        *list = node_at(unordered, only)->next;
        node_at(unordered, only)->next = 0;
        return only;
    }
    uint32_t left = sort(unordered, list, count / 2);
    uint32_t right = sort(unordered, list, count - count / 2);
    uint32_t head = 0;
    uint32_t *link = &head;
    while (left && right) {
        uint32_t *from = comes_after(unordered, left, right) ? &right : &left;
        *link = *from;
        link = &node_at(unordered, *from)->next;
        *from = *link;
    }
    *link = left ? left : right;
    return head;
}

struct rank {
    uint64_t id; /* with its sign turned, so that it sorts as unsigned */
    uint32_t node;
};

/* Fails unless the members are groups that differ first in their ids. */
static bool list_ids(const struct unordered *unordered, uint32_t list, struct rank *ranks)
{
    const struct node *first = node_at(unordered, list);
    const char *bytes = (const char *)unordered->bytes.data;
    if (!is_keyed(first->column) || first->column->type < COLUMN_GROUP) return false;
    for (; list; list = node_at(unordered, list)->next, ranks++) {
        const struct node *node = node_at(unordered, list);
        if (node->column != first->column || node->count != first->count ||
            strcmp(bytes + node->key, bytes + first->key) != 0)
            return false;
        ranks->id = load_u64(unordered->bytes.data + node->data) ^ UINT64_C(1) << 63;
        ranks->node = list;
    }
    return true;
}

/* A byte at a time, from the lowest. Returns whichever of the two has the result. */
static struct rank *sort_ranks(struct rank *ranks, struct rank *spare, uint32_t count)
{
    uint64_t varying = 0;
    for (uint32_t i = 1; i < count; i++) varying |= ranks[i].id ^ ranks[0].id;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        uint32_t starts[257] = {0};
        struct rank *sorted = spare;
        if ((varying >> shift & 0xff) == 0) continue;
        for (uint32_t i = 0; i < count; i++) starts[(ranks[i].id >> shift & 0xff) + 1]++;
        for (int i = 0; i < 256; i++) starts[i + 1] += starts[i];
        for (uint32_t i = 0; i < count; i++)
            sorted[starts[ranks[i].id >> shift & 0xff]++] = ranks[i];
        spare = ranks;
        ranks = sorted;
    }
    return ranks;
}

/* The same order as `sort`, in linear time, for the usual large group: a map of entities by id.
 * Returns false, with nothing changed, for any other. */
static bool sort_by_id(struct unordered *unordered, struct node *group, uint32_t count)
{
    enum { FEWEST = 64 };
    unordered->ranks.size = 0;
    struct rank *ranks =
        count < FEWEST ? NULL : buffer_extend(&unordered->ranks, 2 * sizeof *ranks * count);
    if (!ranks || !list_ids(unordered, group->first, ranks)) return false;
    ranks = sort_ranks(ranks, ranks + count, count);
    for (uint32_t i = 1; i < count; i++)
        if (ranks[i].id == ranks[i - 1].id) return false;
    group->first = ranks[0].node;
    for (uint32_t i = 0; i < count; i++)
        node_at(unordered, ranks[i].node)->next = i + 1 < count ? ranks[i + 1].node : 0;
    return true;
}

static void emit_tree(const struct unordered *unordered, uint32_t index, unordered_emit *emit)
{
    const struct node *node = node_at(unordered, index);
    const uint8_t *bytes = unordered->bytes.data;
    emit(node->column, is_keyed(node->column) ? (const char *)bytes + node->key : NULL, node->count,
         bytes + node->data, node->size);
    for (uint32_t child = node->first; child; child = node_at(unordered, child)->next)
        emit_tree(unordered, child, emit);
}

void unordered_leave(struct unordered *unordered, unordered_emit *emit)
{
    struct node *group = node_at(unordered, unordered->open[--unordered->depth]);
    uint32_t list = group->first;
    uint32_t count = 0;
    for (uint32_t child = list; child; child = node_at(unordered, child)->next) count++;
    if (count > 1 && !sort_by_id(unordered, group, count))
        group->first = sort(unordered, &list, count);
    if (unordered->depth > 0) return;
    emit_tree(unordered, 0, emit);
    unordered->nodes.size = unordered->bytes.size = 0;
}

void unordered_free(struct unordered *unordered)
{
    buffer_free(&unordered->nodes);
    buffer_free(&unordered->bytes);
    buffer_free(&unordered->ranks);
}
