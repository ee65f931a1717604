/* Blocks of one size class share a run of chunks, so any address leads to its block at once. */
#include "hunt/check/heap.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"

enum {
    CHUNK_SIZE = 1 << 16,
    MOST_CHUNKS = 1 << 20,
    FEWEST_CHUNKS = 1 << 10,
    CLASS_COUNT = 192,
    GRAIN = 16,
    SLACK = 8, /* as the C library's malloc forgives a small overrun, and a pointer past the end */
    LARGEST_FILL = 64 << 20,
    RETURNED_SIZE = 4 << 20, /* from which a freed block's pages go back to the system */
    SCATTER_PRIME = 7919     /* above the number of slots in a run, so that it visits them all */
};

struct chunk {
    size_t slot_size; /* 0 if it is not in use */
    size_t run_start; /* the first chunk of its run */
};

struct size_class {
    uint8_t *run;
    size_t slots_used, slot_count;
    struct block *freed;
};

/* A wrapper has no other way to be given it. */
static struct {
    struct heap_def def;
    uint8_t *base;
    size_t chunk_count, chunks_used;
    struct chunk *chunks;
    struct size_class classes[CLASS_COUNT];
    uint64_t allocations, live_blocks;
    _Atomic uint8_t fill;
    atomic_bool is_locked;
} heap;

static void *map_lazily(uintptr_t address, size_t size)
{
    void *memory = mmap((void *)address, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

bool heap_start(const struct heap_def *def)
{
    size_t skew = def->address % CHUNK_SIZE;
    heap.def = *def;
    for (size_t count = MOST_CHUNKS; count >= FEWEST_CHUNKS; count /= 2) {
        uint8_t *memory = map_lazily(def->address - skew, (count + 1) * CHUNK_SIZE);
        if (!memory) continue;
        heap.chunks = map_lazily(0, count * sizeof *heap.chunks);
        heap.base = memory + skew;
        heap.chunk_count = count;
        break;
    }
    return heap.chunks != NULL;
}

void heap_set_fill(uint8_t fill)
{
    atomic_store_explicit(&heap.fill, fill, memory_order_relaxed);
}

static void lock(void)
{
    while (atomic_exchange_explicit(&heap.is_locked, true, memory_order_acquire)) sched_yield();
}

static void unlock(void)
{
    atomic_store_explicit(&heap.is_locked, false, memory_order_release);
}

/* Rounds a size up: to a multiple of 16 up to 128, and then to one of four steps a doubling. */
static struct size_class *class_of(size_t *size)
{
    size_t step = GRAIN;
    size_t index = 0;
    for (; *size > 8 * step; step *= 2) index += 4;
    size_t steps = (*size + step - 1) / step;
    *size = steps * step;
    return &heap.classes[index + steps];
}

static size_t first_used_chunk(void)
{
    return heap.def.order == HEAP_DESCENDING ? heap.chunk_count - heap.chunks_used : 0;
}

static size_t run_chunks(size_t slot_size)
{
    return (slot_size + CHUNK_SIZE - 1) / CHUNK_SIZE;
}

static bool start_run(struct size_class *class, size_t slot_size)
{
    size_t count = run_chunks(slot_size);
    if (count > heap.chunk_count - heap.chunks_used) return false;
    heap.chunks_used += count;
    size_t first =
        heap.def.order == HEAP_DESCENDING ? first_used_chunk() : heap.chunks_used - count;
    for (size_t i = 0; i < count; i++) heap.chunks[first + i] = (struct chunk){slot_size, first};
    class->run = heap.base + first * CHUNK_SIZE;
    class->slots_used = 0;
    class->slot_count = count * CHUNK_SIZE / slot_size;
    return class->slot_count > 0;
}

/* Blocks that follow each other take turns between two of the 13 buckets that a
 * std::unordered_map starts with. Without a collision, its order would not depend on addresses. */
static size_t colliding_slot(size_t index, size_t slot_count)
{
    enum { BUCKETS = 13 };
    size_t rows = slot_count / BUCKETS;
    if (index >= rows * BUCKETS) return index;
    size_t pair = index / (2 * rows);
    size_t within = index % (2 * rows);
    if (pair == BUCKETS / 2) return within * BUCKETS + BUCKETS - 1;
    return within / 2 * BUCKETS + 2 * pair + within % 2;
}

static struct block *new_slot(struct size_class *class, size_t slot_size)
{
    /* Evenly spaced blocks fall into a hash table's buckets alike, wherever they start. */
    if (heap.def.order == HEAP_DESCENDING || heap.def.order == HEAP_SCATTERED)
        class->slots_used += random_stream(heap.def.order, heap.allocations) % 3;
    if (class->slots_used >= class->slot_count && !start_run(class, slot_size)) return NULL;
    size_t slot = class->slots_used++;
    if (heap.def.order == HEAP_COLLIDING) slot = colliding_slot(slot, class->slot_count);
    if (heap.def.order == HEAP_DESCENDING) slot = class->slot_count - 1 - slot;
    if (heap.def.order == HEAP_SCATTERED) slot = (slot + 1) * SCATTER_PRIME % class->slot_count;
    return (struct block *)(void *)(class->run + slot * slot_size);
}

static void fill_block(struct block *block, size_t slot_size, uint8_t byte)
{
    size_t size = slot_size - sizeof *block;
    memset(block + 1, byte, byte && size > LARGEST_FILL ? LARGEST_FILL : size);
}

void *heap_allocate(size_t size, size_t alignment, bool zeroed)
{
    if (size >= heap.chunk_count * CHUNK_SIZE || alignment > CHUNK_SIZE * (size_t)FEWEST_CHUNKS)
        return NULL;
    if (alignment < GRAIN) alignment = GRAIN;
    size_t slot_size = alignment + size + SLACK;
    struct size_class *class = class_of(&slot_size);
    lock();
    bool is_reused = class->freed != NULL;
    struct block *block = is_reused ? class->freed : new_slot(class, slot_size);
    if (is_reused) class->freed = block->next_free;
    heap.allocations++;
    heap.live_blocks += block != NULL;
    unlock();
    if (!block) return NULL;
    uint16_t site = heap.def.name_site ? heap.def.name_site() : 0;
    uint8_t byte = zeroed ? 0 : heap.fill;
    if (byte || is_reused) fill_block(block, slot_size, byte);
    size_t offset = alignment - (uintptr_t)block % alignment;
    *block =
        (struct block){.size = size, .offset = (uint32_t)offset, .site = site, .is_live = true};
    return block_bytes(block).start;
}

bool heap_owns(const void *address)
{
    return (uintptr_t)address - (uintptr_t)heap.base < heap.chunk_count * CHUNK_SIZE;
}

static const struct chunk *chunk_at(const void *address)
{
    return &heap.chunks[((uintptr_t)address - (uintptr_t)heap.base) / CHUNK_SIZE];
}

struct block *heap_block_at(const void *address)
{
    if (!heap_owns(address)) return NULL;
    const struct chunk *chunk = chunk_at(address);
    size_t slot_size = chunk->slot_size;
    if (slot_size == 0) return NULL;
    uint8_t *run = heap.base + chunk->run_start * CHUNK_SIZE;
    size_t slot = (size_t)((const uint8_t *)address - run) / slot_size;
    if ((slot + 1) * slot_size > run_chunks(slot_size) * CHUNK_SIZE) return NULL;
    struct block *block = (struct block *)(void *)(run + slot * slot_size);
    /* The game may have written over it. */
    bool is_sound = block->size < slot_size && block->offset + block->size <= slot_size;
    return block->is_live && is_sound ? block : NULL;
}

void heap_release(struct block *block)
{
    if (block->is_pinned) return;
    size_t slot_size = chunk_at(block)->slot_size;
    if (slot_size >= RETURNED_SIZE) {
        size_t page_size = (size_t)getpagesize();
        size_t head = 2 * page_size - (uintptr_t)block % page_size;
        madvise((uint8_t *)block + head, (slot_size - head) / page_size * page_size, MADV_DONTNEED);
    } else if (heap.fill) {
        fill_block(block, slot_size, heap.fill);
    }
    struct size_class *class = class_of(&slot_size);
    lock();
    *block = (struct block){.next_free = class->freed};
    class->freed = block;
    heap.live_blocks--;
    unlock();
}

/* It reads the gaps between variables too. */
__attribute__((no_sanitize("address"))) static void mark_targets(struct span bytes,
                                                                 struct buffer *blocks)
{
    size_t at = (size_t)(-(uintptr_t)bytes.start % sizeof(void *));
    for (; at + sizeof(void *) <= bytes.size; at += sizeof(void *)) {
        struct block *block = heap_block_at(*(void *const *)(const void *)(bytes.start + at));
        if (block && !block->is_marked)
            block->is_marked = buffer_append(blocks, &block, sizeof(struct block *));
    }
}

void heap_mark(struct span roots, struct buffer *blocks)
{
    size_t next = BUFFER_COUNT(*blocks, struct block *);
    mark_targets(roots, blocks);
    for (; next < BUFFER_COUNT(*blocks, struct block *); next++)
        mark_targets(block_bytes(BUFFER_ITEMS(*blocks, struct block *)[next]), blocks);
}

void heap_unmark(const struct buffer *blocks)
{
    for (size_t i = 0; i < BUFFER_COUNT(*blocks, struct block *); i++)
        BUFFER_ITEMS(*blocks, struct block *)[i]->is_marked = false;
}

void heap_each(void (*visit)(void *context, const struct block *block), void *context)
{
    size_t end = first_used_chunk() + heap.chunks_used;
    for (size_t i = first_used_chunk(); i < end; i += run_chunks(heap.chunks[i].slot_size)) {
        size_t slot_size = heap.chunks[i].slot_size;
        for (size_t at = 0; at < CHUNK_SIZE; at += slot_size) {
            const struct block *block = heap_block_at(heap.base + i * CHUNK_SIZE + at);
            if (block) visit(context, block);
        }
    }
}

uint64_t heap_allocations(void)
{
    return heap.allocations;
}

uint64_t heap_live_blocks(void)
{
    return heap.live_blocks;
}

void heap_export(struct buffer *out)
{
    buffer_append(out, &heap.chunks[first_used_chunk()], heap.chunks_used * sizeof *heap.chunks);
}

void heap_import(const uint8_t *data, size_t size)
{
    if (size / sizeof *heap.chunks > heap.chunks_used) {
        heap.chunks_used = size / sizeof *heap.chunks;
        memcpy(&heap.chunks[first_used_chunk()], data, size);
    }
    /* The other process may have used any slot that is free here. */
    memset(heap.classes, 0, sizeof heap.classes);
}
