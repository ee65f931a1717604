#include "state/unordered.h"

#include <string.h>

#include "base/compiler.h"

/* Sorted members lie all over memory, so each is asked for this many members ahead. */
enum { FETCH_AHEAD = 12, CACHE_LINE_SIZE = 64 };

static bool take_key(struct held *held, struct held_group *group, const char *name)
{
    if (group->members > 0 && strcmp((const char *)held->keys.data + group->last_key, name) == 0)
        return true;
    group->last_key = (uint32_t)held->keys.size;
    return buffer_append(&held->keys, name, strlen(name) + 1) && held->keys.size <= UINT32_MAX;
}

uint8_t *unordered_add(struct unordered *unordered, struct column *column, const char *name,
                       uint32_t count)
{
    struct held *held = &unordered->held;
    uint32_t at = (uint32_t)held->nodes.size;
    struct held_node *node = buffer_extend(&held->nodes, held_size(column, count));
    if (!node || held->nodes.size > UINT32_MAX) return NULL;
    *node = (struct held_node){.column = column, .count = count};
    unordered->node_count++;
    if (unordered->depth > 0) {
        struct held_group *parent = held_group(held, unordered->open[unordered->depth - 1]);
        if (column_is_keyed(column) && !take_key(held, parent, name)) return NULL;
        node->key = parent->last_key;
        parent->members++;
    }
    if (column->type >= COLUMN_GROUP) {
        struct held_group *group = held_group(held, at);
        group->members = group->order = group->last_key = 0;
        unordered->open[unordered->depth++] = at;
    }
    return (uint8_t *)(node + 1);
}

static void hand_on(struct held *held, uint32_t at);

static void hand_on_sorted(struct held *held, uint32_t group)
{
    const struct held_rank *ranks = members_in_order(held, group);
    uint32_t count = held_group(held, group)->members;
    for (uint32_t i = 0; i < count; i++) {
        size_t ahead = i + FETCH_AHEAD < count ? ranks[i + FETCH_AHEAD].node : group;
        for (int line = 0; line < 3 && ahead < held->nodes.size; line++, ahead += CACHE_LINE_SIZE)
            PREFETCH(held->nodes.data + ahead);
        hand_on(held, ranks[i].node);
    }
}

/* A column's buffers keep note if memory runs out. */
static void hand_on(struct held *held, uint32_t at)
{
    const struct held_node *node = held_node(held, at);
    struct column *column = node->column;
    uint8_t *room = column_add_entry(column, node->count);
    if (room) column_copy(room, node + 1, (size_t)node->count * column->item_size);
    if (column_is_keyed(column))
        buffer_append(&column->keys, held_key(held, node), strlen(held_key(held, node)) + 1);
    if (column->type == COLUMN_UNORDERED) hand_on_sorted(held, at);
    if (column->type != COLUMN_GROUP) return;
    /* Members with other paths go to other columns, so their order does not matter. */
    uint32_t end = held_group(held, at)->end;
    for (at += (uint32_t)held_size(column, 1); at < end; at = held_next(held, at))
        hand_on(held, at);
}

bool unordered_leave(struct unordered *unordered)
{
    struct held *held = &unordered->held;
    held_group(held, unordered->open[--unordered->depth])->end = (uint32_t)held->nodes.size;
    if (unordered->depth > 0) return true;
    size_t room = unordered->node_count * sizeof(struct held_rank);
    if (!buffer_reserve(&held->ranks, room) || !buffer_reserve(&held->spare, room)) return false;
    hand_on(held, 0);
    held->nodes.size = held->keys.size = held->ranked = unordered->node_count = 0;
    return true;
}

void unordered_free(struct unordered *unordered)
{
    buffer_free(&unordered->held.nodes);
    buffer_free(&unordered->held.keys);
    buffer_free(&unordered->held.ranks);
    buffer_free(&unordered->held.spare);
}
