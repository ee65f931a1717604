#include "explore/table.h"

#include <string.h>

#include "run/child.h"

static size_t index_size(const struct table *table)
{
    return ((size_t)table->mask + 1) * sizeof(uint32_t);
}

bool table_open(struct table *table, uint32_t item_size, uint32_t capacity)
{
    uint32_t places = 2;
    while (places < 2 * capacity) places *= 2;
    *table = (struct table){.item_size = item_size, .capacity = capacity, .mask = places - 1};
    table->items = shared_memory((size_t)capacity * item_size);
    table->index = shared_memory(index_size(table));
    return table->items && table->index;
}

void table_clear(struct table *table)
{
    if (table->count > 0) memset((void *)table->index, 0, index_size(table));
    table->count = 0;
}

void table_close(struct table *table)
{
    shared_memory_free(table->items, (size_t)table->capacity * table->item_size);
    shared_memory_free((void *)table->index, index_size(table));
}

void *table_add(struct table *table, const void *item)
{
    uint64_t key = *(const uint64_t *)item;
    void *found = table_find(table, key);
    uint32_t number = table->count;
    if (found || number == table->capacity) return found;
    found = memcpy(table_item(table, number), item, table->item_size);
    uint32_t at = (uint32_t)key;
    while (table->index[at & table->mask] != 0) at++;
    table->count = number + 1;
    table->index[at & table->mask] = number + 1;
    return found;
}
