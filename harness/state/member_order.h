/* Entries as they were reported, and the order in which an image has a group's members. */
#ifndef STATE_MEMBER_ORDER_H
#define STATE_MEMBER_ORDER_H

#include "state/column.h"

/* Its values follow it. */
struct held_node {
    struct column *column;
    uint32_t key; /* of a keyed one: its name, in `keys` */
    uint32_t count;
};

/* Its members follow it, so a whole entity lies in a cache line or two. */
struct held_group {
    struct held_node node;
    uint8_t id[8];
    uint32_t end, members;
    uint32_t order;    /* where its members are in `ranks`, plus 1; 0 until they are sorted */
    uint32_t last_key; /* which the next member shares, if it has that name too */
};

struct held_rank {
    uint64_t rank;
    uint32_t node;
};

/* A node is known by its offset in `nodes`. */
struct held {
    struct buffer nodes, keys;
    struct buffer ranks, spare; /* each with room for a rank a node */
    uint32_t ranked;
};

static inline struct held_node *held_node(const struct held *held, uint32_t at)
{
    return (struct held_node *)(void *)(held->nodes.data + at);
}

static inline struct held_group *held_group(const struct held *held, uint32_t at)
{
    return (struct held_group *)(void *)(held->nodes.data + at);
}

static inline const char *held_key(const struct held *held, const struct held_node *node)
{
    return (const char *)held->keys.data + node->key;
}

/* Without a group's members. */
static inline size_t held_size(const struct column *column, uint32_t count)
{
    size_t size = column->type >= COLUMN_GROUP
                      ? sizeof(struct held_group)
                      : sizeof(struct held_node) + (size_t)count * column->item_size;
    return (size + 7) / 8 * 8;
}

/* Where its next sibling is. */
static inline uint32_t held_next(const struct held *held, uint32_t at)
{
    const struct held_node *node = held_node(held, at);
    return node->column->type >= COLUMN_GROUP ? held_group(held, at)->end
                                              : at + (uint32_t)held_size(node->column, node->count);
}

/* The group's members, in the order that docs/format.md defines. They are sorted only once. */
const struct held_rank *members_in_order(struct held *held, uint32_t group);

#endif
