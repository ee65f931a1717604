/* Blocks of one size, taken and given back in any order. Free ones hold the list of themselves. */
#ifndef BELT_ENGINE_POOL_H
#define BELT_ENGINE_POOL_H

#include "arena.h"

struct pool_block {
    struct pool_block *next;
};

struct pool {
    struct pool_block *free;
    unsigned char *untouched, *end;
    size_t block_size;
};

static inline struct pool pool_within(struct arena *arena, size_t block_size, size_t count)
{
    block_size = (block_size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    unsigned char *start = arena_take(arena, block_size * count);
    return (struct pool){NULL, start, start + block_size * count, block_size};
}

/* The block is not set. Returns NULL if all are taken. */
static inline void *pool_take(struct pool *pool)
{
    struct pool_block *block = pool->free;
    if (block) {
        pool->free = block->next;
        return block;
    }
    if (pool->untouched == pool->end) return NULL;
    pool->untouched += pool->block_size;
    return pool->untouched - pool->block_size;
}

static inline void pool_give(struct pool *pool, void *memory)
{
    struct pool_block *block = memory;
    block->next = pool->free;
    pool->free = block;
}

#endif
