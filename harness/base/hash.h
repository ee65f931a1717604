/* XXH3, at the best speed that this build can reach. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *data, size_t size);
uint64_t hash_bytes_seeded(const void *data, size_t size, uint64_t seed);

/* hash_bytes of pieces that come one at a time. NULL if there is no memory. */
struct hasher *hasher_new(void);
void hasher_free(struct hasher *hasher);
void hasher_begin(struct hasher *hasher);
void hasher_add(struct hasher *hasher, const void *data, size_t size);
uint64_t hasher_end(const struct hasher *hasher);

#endif
