/* Data of varying size, behind handles, so that it can be moved to close the gaps.
 *
 * Where a block lies, and so how far compaction has got, shows in nothing that this returns: a
 * request fails only if the live blocks would not fit side by side. Sizes are in 32-bit words. */
#ifndef BELT_ENGINE_HEAP_H
#define BELT_ENGINE_HEAP_H

#include <stdbool.h>
#include <stdint.h>

#include "arena.h"

enum { HEAP_HANDLES = 256, HEAP_HEADER_WORDS = 2 };

/* Zeroed, it leads to no block, and counts as empty. */
struct handle {
    uint16_t slot, generation;
};

struct heap_slot {
    uint32_t at;         /* the block's header; in a free slot, the next free one */
    uint16_t generation; /* odd while it is in use */
};

struct heap {
    uint32_t *words;
    uint32_t capacity, top, live;
    uint32_t packed, scanned; /* compaction has closed up to the first, and read up to the second */
    uint32_t free_slot;
    struct heap_slot slots[HEAP_HANDLES];
    uint64_t moved; /* words, ever */
};

void heap_init(struct heap *heap, struct arena *arena, uint32_t capacity);
void heap_clear(struct heap *heap);

/* Makes, grows or shrinks a block, and keeps what fits; at a size of 0 it frees it. New words are
 * zero. Returns false, and changes nothing, if there is no room for the new beside the old. */
bool heap_resize(struct heap *heap, struct handle *handle, uint32_t size);

/* A stale handle gives 0 and NULL. The pointer holds until the next resize or compaction. */
uint32_t heap_size(const struct heap *heap, struct handle handle);
void *heap_data(const struct heap *heap, struct handle handle);

/* Goes on from where it last stopped, over about `budget` words. */
void heap_compact(struct heap *heap, uint32_t budget);

#endif
