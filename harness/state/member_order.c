#include "state/member_order.h"

#include <string.h>

#include "base/bytes.h"

/* Fewer members are sorted by comparing them, as are those that this many ranks leave tied. */
enum { FEWEST_TO_RANK = 64, MOST_ROUNDS = 8 };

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

static int compare_deeply(struct held *held, uint32_t a, uint32_t b);

static int compare_groups(struct held *held, uint32_t a, uint32_t b)
{
    const struct held_group *x = held_group(held, a);
    const struct held_group *y = held_group(held, b);
    int order = compare_numbers((int64_t)load_u64(x->id), (int64_t)load_u64(y->id));
    if (order != 0) return order;
    const struct held_rank *of_x = members_in_order(held, a);
    const struct held_rank *of_y = members_in_order(held, b);
    for (uint32_t i = 0; order == 0 && i < x->members && i < y->members; i++)
        order = compare_deeply(held, of_x[i].node, of_y[i].node);
    return order ? order : compare_numbers(x->members, y->members);
}

static int compare_deeply(struct held *held, uint32_t a, uint32_t b)
{
    const struct held_node *x = held_node(held, a);
    const struct held_node *y = held_node(held, b);
    int order = compare_columns(x->column, y->column);
    if (order == 0 && x->key != y->key) order = strcmp(held_key(held, x), held_key(held, y));
    if (order == 0) order = compare_numbers(x->count, y->count);
    if (order != 0) return order;
    if (x->column->type >= COLUMN_GROUP) return compare_groups(held, a, b);
    return memcmp(x + 1, y + 1, (size_t)x->count * x->column->item_size);
}

/* In an ordered group, entries of one path keep their order. */
static bool comes_after(struct held *held, uint32_t a, uint32_t b)
{
    const struct column *column = held_node(held, a)->column;
    if (column_is_keyed(column)) return compare_deeply(held, a, b) > 0;
    return compare_columns(column, held_node(held, b)->column) > 0;
}

/* qsort will not do: it takes no context, is not stable, and may allocate. */
static void merge_sort(struct held *held, struct held_rank *ranks, struct held_rank *spare,
                       uint32_t count)
{
    uint32_t half = count / 2;
    if (count < 2) return;
    merge_sort(held, ranks, spare, half);
    merge_sort(held, ranks + half, spare, count - half);
    memcpy(spare, ranks, half * sizeof *ranks);
    for (uint32_t left = 0, right = half, out = 0; left < half; out++)
        ranks[out] = right < count && comes_after(held, spare[left].node, ranks[right].node)
                         ? ranks[right++]
                         : spare[left++];
}

/* A byte at a time, from the lowest. Returns false if all ranks are the same. */
static bool radix_sort(struct held_rank *ranks, struct held_rank *spare, uint32_t count)
{
    struct held_rank *from = ranks;
    struct held_rank *to = spare;
    uint64_t varying = 0;
    for (uint32_t i = 1; i < count; i++) varying |= ranks[i].rank ^ ranks[0].rank;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if ((varying >> shift & 0xff) == 0) continue;
        uint32_t starts[257] = {0};
        struct held_rank *sorted = to;
        for (uint32_t i = 0; i < count; i++) starts[(from[i].rank >> shift & 0xff) + 1]++;
        for (int i = 0; i < 256; i++) starts[i + 1] += starts[i];
        for (uint32_t i = 0; i < count; i++) to[starts[from[i].rank >> shift & 0xff]++] = from[i];
        to = from;
        from = sorted;
    }
    if (from != ranks) memcpy(ranks, from, count * sizeof *ranks);
    return varying != 0;
}

/* How many bytes two keys have in common, up to `most`, which it also is if they are the same. */
static size_t shared_size(const char *a, const char *b, size_t most)
{
    size_t size = 0;
    for (; size < most && a[size] == b[size]; size++)
        if (!a[size]) return most;
    return size;
}

static uint64_t rank_of_text(const char *text)
{
    uint64_t rank = 0;
    for (int shift = 56; shift >= 0 && *text; shift -= 8)
        rank |= (uint64_t)(unsigned char)*text++ << shift;
    return rank;
}

/* Numbers keyed members by the first thing in which some differ: type, name or id. */
static void give_ranks(const struct held *held, struct held_rank *ranks, uint32_t count)
{
    const struct held_node *first = held_node(held, ranks[0].node);
    size_t shared = SIZE_MAX;
    bool types_differ = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct held_node *node = held_node(held, ranks[i].node);
        types_differ |= node->column != first->column;
        if (node->key != first->key)
            shared = shared_size(held_key(held, first), held_key(held, node), shared);
        /* With its sign turned, an id sorts as unsigned. */
        ranks[i].rank = node->column->type >= COLUMN_GROUP
                            ? load_u64(held_group(held, ranks[i].node)->id) ^ UINT64_C(1) << 63
                            : 0;
    }
    for (uint32_t i = 0; i < count && (types_differ || shared != SIZE_MAX); i++) {
        const struct held_node *node = held_node(held, ranks[i].node);
        ranks[i].rank =
            types_differ ? node->column->type : rank_of_text(held_key(held, node) + shared);
    }
}

/* Linear in time for the usual large group: a map by id or by name. */
static void sort_keyed(struct held *held, struct held_rank *ranks, struct held_rank *spare,
                       uint32_t count, int round)
{
    bool is_ranked = count >= FEWEST_TO_RANK && round < MOST_ROUNDS;
    if (is_ranked) give_ranks(held, ranks, count);
    if (!is_ranked || !radix_sort(ranks, spare, count)) {
        merge_sort(held, ranks, spare, count);
        return;
    }
    for (uint32_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && ranks[end].rank == ranks[start].rank) end++;
        if (end - start > 1) sort_keyed(held, ranks + start, spare, end - start, round + 1);
    }
}

const struct held_rank *members_in_order(struct held *held, uint32_t group)
{
    struct held_group *own = held_group(held, group);
    if (own->order) return BUFFER_ITEMS(held->ranks, struct held_rank) + own->order - 1;
    /* Each group has its own stretch of both, so a comparison may sort what it compares. */
    struct held_rank *ranks = BUFFER_ITEMS(held->ranks, struct held_rank) + held->ranked;
    struct held_rank *spare = BUFFER_ITEMS(held->spare, struct held_rank) + held->ranked;
    own->order = held->ranked + 1;
    held->ranked += own->members;
    uint32_t at = group + (uint32_t)held_size(own->node.column, 1);
    for (uint32_t i = 0; i < own->members; i++, at = held_next(held, at))
        ranks[i] = (struct held_rank){0, at};
    if (own->node.column->type == COLUMN_UNORDERED)
        sort_keyed(held, ranks, spare, own->members, 0);
    else
        merge_sort(held, ranks, spare, own->members);
    return ranks;
}
