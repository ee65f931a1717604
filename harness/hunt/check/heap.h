/* The heap that a game gets in a trial: its addresses and what new memory holds are chosen, and
 * it can be walked. Child only. */
#ifndef HUNT_CHECK_HEAP_H
#define HUNT_CHECK_HEAP_H

#include "hunt/check/objects.h"

enum heap_order {
    HEAP_ASCENDING,
    HEAP_DESCENDING,
    HEAP_SCATTERED,
    HEAP_COLLIDING /* in a small hash table that is keyed by address */
};

struct heap_def {
    uintptr_t address; /* a multiple of 16; only a wish */
    enum heap_order order;
    uint16_t (*name_site)(void); /* numbers the place of an allocation; may be NULL */
};

/* What precedes each allocation. */
struct block {
    union {
        size_t size;             /* while it is live */
        struct block *next_free; /* otherwise */
    };
    uint32_t offset; /* from here to the game's bytes */
    uint16_t site;
    bool is_live : 1;
    bool is_marked : 1;
    bool is_pinned : 1; /* freeing it does nothing */
};

bool heap_start(const struct heap_def *def);

/* Sets the byte for new memory and, unless it is 0, for freed memory. It starts as 0. */
void heap_set_fill(uint8_t fill);

/* Turns the game's malloc, new and their kin to this heap. */
bool heap_bind(void);

/* Returns NULL if there is no room. `alignment` is 0 or a power of two. */
void *heap_allocate(size_t size, size_t alignment, bool zeroed);
void heap_release(struct block *block);

bool heap_owns(const void *address);

/* The live block that an address lies in, or NULL. */
struct block *heap_block_at(const void *address);

static inline struct span block_bytes(struct block *block)
{
    return (struct span){(uint8_t *)block + block->offset, block->size};
}

/* Marks each block that these bytes lead to, by way of blocks not yet marked, and appends a pointer
 * to it. Whatever looks like a pointer counts as one. */
void heap_mark(struct span roots, struct buffer *blocks);
void heap_unmark(const struct buffer *blocks);

void heap_each(void (*visit)(void *context, const struct block *block), void *context);

/* How many blocks were ever allocated, and how many are live. */
uint64_t heap_allocations(void);
uint64_t heap_live_blocks(void);

/* Lets a process that began like another take over that one's blocks, at their addresses. */
void heap_export(struct buffer *out);
void heap_import(const uint8_t *data, size_t size);

#endif
