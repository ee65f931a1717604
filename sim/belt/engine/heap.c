#include "heap.h"

#include <string.h>

/* A block's header is its slot, or DEAD, and then its size. */
enum { OWNER, WORDS, DEAD = HEAP_HANDLES };

void heap_init(struct heap *heap, struct arena *arena, uint32_t capacity)
{
    *heap = (struct heap){.words = arena_take(arena, capacity * sizeof(uint32_t)),
                          .capacity = capacity};
    heap_clear(heap);
}

void heap_clear(struct heap *heap)
{
    heap->top = heap->live = heap->packed = heap->scanned = heap->free_slot = 0;
    for (uint32_t i = 0; i < HEAP_HANDLES; i++) {
        heap->slots[i].at = i + 1;
        if (heap->slots[i].generation % 2) heap->slots[i].generation++;
    }
}

static uint32_t *block_of(const struct heap *heap, struct handle handle)
{
    bool is_live = handle.generation % 2 && handle.slot < HEAP_HANDLES &&
                   heap->slots[handle.slot].generation == handle.generation;
    return is_live ? heap->words + heap->slots[handle.slot].at : NULL;
}

uint32_t heap_size(const struct heap *heap, struct handle handle)
{
    const uint32_t *block = block_of(heap, handle);
    return block ? block[WORDS] : 0;
}

void *heap_data(const struct heap *heap, struct handle handle)
{
    uint32_t *block = block_of(heap, handle);
    return block ? block + HEAP_HEADER_WORDS : NULL;
}

void heap_compact(struct heap *heap, uint32_t budget)
{
    for (uint32_t spent = 0; spent < budget && heap->top > heap->live;) {
        if (heap->scanned == heap->top) {
            heap->top = heap->packed;
            heap->packed = heap->scanned = 0;
            continue;
        }
        const uint32_t *block = heap->words + heap->scanned;
        uint32_t length = HEAP_HEADER_WORDS + block[WORDS];
        if (block[OWNER] != DEAD) {
            heap->slots[block[OWNER]].at = heap->packed;
            if (heap->packed != heap->scanned) {
                memmove(heap->words + heap->packed, block, length * sizeof *block);
                heap->moved += length;
            }
            heap->packed += length;
        }
        heap->scanned += length;
        spent += length;
    }
}

static void bury(struct heap *heap, uint32_t *block)
{
    block[OWNER] = DEAD;
    heap->live -= HEAP_HEADER_WORDS + block[WORDS];
}

static void free_block(struct heap *heap, struct handle *handle)
{
    uint32_t *block = block_of(heap, *handle);
    if (block) {
        bury(heap, block);
        heap->slots[handle->slot].generation++;
        heap->slots[handle->slot].at = heap->free_slot;
        heap->free_slot = handle->slot;
    }
    *handle = (struct handle){0};
}

bool heap_resize(struct heap *heap, struct handle *handle, uint32_t size)
{
    if (size == 0) {
        free_block(heap, handle);
        return true;
    }
    if ((uint64_t)heap->live + HEAP_HEADER_WORDS + size > heap->capacity) return false;
    uint32_t length = HEAP_HEADER_WORDS + size;
    if (length > heap->capacity - heap->top) heap_compact(heap, UINT32_MAX);

    uint32_t *old = block_of(heap, *handle);
    if (!old && heap->free_slot == HEAP_HANDLES) return false;
    assert(heap->words);
    uint32_t *block = memset(heap->words + heap->top, 0, length * sizeof *block);
    if (old) {
        memcpy(block + HEAP_HEADER_WORDS, old + HEAP_HEADER_WORDS,
               (size < old[WORDS] ? size : old[WORDS]) * sizeof *block);
        bury(heap, old);
    } else {
        struct heap_slot *slot = &heap->slots[heap->free_slot];
        *handle = (struct handle){(uint16_t)heap->free_slot, ++slot->generation};
        heap->free_slot = slot->at;
    }
    block[OWNER] = handle->slot;
    block[WORDS] = size;
    heap->slots[handle->slot].at = heap->top;
    heap->top += length;
    heap->live += length;
    return true;
}
