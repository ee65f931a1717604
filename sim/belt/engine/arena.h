/* Memory that is handed out in order, and taken back all at once. */
#ifndef BELT_ENGINE_ARENA_H
#define BELT_ENGINE_ARENA_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

struct arena {
    unsigned char *start;
    size_t size, used;
};

/* The bytes are not set. They start a cache line, so that two threads never write to the same one.
 * Arenas are sized for the fullest tables, so running out is a bug. */
static inline void *arena_take(struct arena *arena, size_t size)
{
    size_t first = arena->used + (0 - (uintptr_t)(arena->start + arena->used)) % CACHE_LINE;
    assert(first <= arena->size && size <= arena->size - first);
    arena->used = first + size;
    return arena->start + first;
}

static inline struct arena arena_within(struct arena *arena, size_t size)
{
    return (struct arena){.start = arena_take(arena, size), .size = size};
}

/* Two arenas that take turns: what one tick takes lasts to the end of the next. */
struct frame_arena {
    struct arena halves[2];
    uint32_t current;
};

static inline struct arena *frame_arena_flip(struct frame_arena *frames)
{
    frames->current ^= 1;
    frames->halves[frames->current].used = 0;
    return &frames->halves[frames->current];
}

#endif
