/* A set of 64-bit keys that are already well mixed. Zeroed is empty. */
#ifndef SHOW_KEY_SET_H
#define SHOW_KEY_SET_H

#include "base/buffer.h"

struct key_set {
    uint64_t *slots;
    size_t count, capacity;
};

/* Returns whether it is new. For lack of memory it is dropped. */
bool key_set_add(struct key_set *set, uint64_t key);
bool key_set_has(const struct key_set *set, uint64_t key);
void key_set_free(struct key_set *set);

#endif
