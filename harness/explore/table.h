/* Items found by a 64-bit key, in memory that forks share. It only grows, up to a fixed capacity.
 * Anyone may look things up at any time; those who add must take turns. */
#ifndef EXPLORE_TABLE_H
#define EXPLORE_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/random.h"

/* Each item starts with its key. The struct itself must be in shared memory too. */
struct table {
    uint8_t *items;
    _Atomic uint32_t *index; /* an item's number plus one */
    uint32_t item_size, capacity, mask;
    _Atomic uint32_t count;
};

/* Makes a key of two numbers. */
static inline uint64_t key_of(uint64_t a, uint64_t b)
{
    uint64_t state = a * 0xff51afd7ed558ccdu + b;
    return random_next(&state);
}

bool table_open(struct table *table, uint32_t item_size, uint32_t capacity);
void table_clear(struct table *table);
void table_close(struct table *table);

static inline void *table_item(const struct table *table, uint32_t number)
{
    return table->items + (size_t)number * table->item_size;
}

static inline uint32_t table_number(const struct table *table, const void *item)
{
    return (uint32_t)((size_t)((const uint8_t *)item - table->items) / table->item_size);
}

static inline void *table_find(const struct table *table, uint64_t key)
{
    for (uint32_t at = (uint32_t)key;; at++) {
        uint32_t entry = table->index[at & table->mask];
        if (entry == 0) return NULL;
        uint64_t *item = table_item(table, entry - 1);
        if (*item == key) return item;
    }
}

/* Returns the item with this one's key, which is a copy of it if there was none; NULL when full. */
void *table_add(struct table *table, const void *item);

#endif
