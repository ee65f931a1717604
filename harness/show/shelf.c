#include "show/shelf.h"

#include <unistd.h>

#include "run/child.h"

bool shelf_open(struct shelf *shelf, struct problem *problem)
{
    *shelf = (struct shelf){.index = shared_memory(sizeof *shelf->index)};
    return shelf->index ? output_open_scratch(&shelf->scratch, problem) : FAIL_MEMORY(problem);
}

void shelf_close(struct shelf *shelf)
{
    output_close(&shelf->scratch);
    shared_memory_free(shelf->index, sizeof *shelf->index);
    shelf->index = NULL;
}

void shelf_add(const struct shelf *shelf, uint64_t tick, const void *data, size_t size)
{
    struct shelf_index *index = shelf->index;
    uint32_t count = index->count;
    if (size == 0 || count >= SHELF_CAPACITY || index->bytes + size > SHELF_BYTES ||
        pwrite(shelf->scratch.file, data, size, (off_t)index->bytes) != (ssize_t)size)
        return;
    index->items[count] = (struct shelved){tick, index->bytes, size};
    index->bytes += size;
    index->count = count + 1;
}

const struct shelved *shelf_find(const struct shelf *shelf, uint64_t tick)
{
    uint32_t count = shelf->index->count;
    for (uint32_t i = count < SHELF_CAPACITY ? count : SHELF_CAPACITY; i-- > 0;)
        if (shelf->index->items[i].tick <= tick) return &shelf->index->items[i];
    return NULL;
}

bool shelf_read(const struct shelf *shelf, const struct shelved *item, struct buffer *out)
{
    size_t size = (size_t)item->size;
    out->size = 0;
    void *room = size <= SHELF_BYTES ? buffer_extend(out, size) : NULL;
    return room && pread(shelf->scratch.file, room, size, (off_t)item->offset) == (ssize_t)size;
}
