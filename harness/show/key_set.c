#include "show/key_set.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

/* Zero marks a free slot, so it is kept as 1. */
static uint64_t *slot_of(const struct key_set *set, uint64_t key)
{
    size_t at = (size_t)key % set->capacity;
    while (set->slots[at] != 0 && set->slots[at] != key) at = (at + 1) % set->capacity;
    return &set->slots[at];
}

static bool grow(struct key_set *set)
{
    struct key_set larger = {.count = set->count,
                             .capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) return false;
    for (size_t i = 0; i < set->capacity; i++)
        if (set->slots[i] != 0) *slot_of(&larger, set->slots[i]) = set->slots[i];
    free(set->slots);
    *set = larger;
    return true;
}

bool key_set_add(struct key_set *set, uint64_t key)
{
    if (key == 0) key = 1;
    if (key_set_has(set, key) || (2 * set->count >= set->capacity && !grow(set))) return false;
    *slot_of(set, key) = key;
    set->count++;
    return true;
}

bool key_set_has(const struct key_set *set, uint64_t key)
{
    return set->capacity > 0 && *slot_of(set, key ? key : 1) != 0;
}

void key_set_free(struct key_set *set)
{
    free(set->slots);
    *set = (struct key_set){0};
}
