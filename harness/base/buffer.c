#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"

bool buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (buffer->data && extra <= buffer->capacity - buffer->size) return true;
    uint8_t *data = NULL;
    size_t capacity = buffer->capacity < 32 ? 64 : buffer->capacity * 2;
    if (extra < SIZE_MAX / 4 && buffer->size < SIZE_MAX / 4) {
        if (capacity < buffer->size + extra) capacity = buffer->size + extra;
        data = realloc(buffer->data, capacity);
    }
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    void *room = buffer_extend(buffer, size);
    if (room && size > 0) memcpy(room, data, size);
    return room != NULL;
}

void *buffer_append_zeros(struct buffer *buffer, size_t size)
{
    void *room = buffer_extend(buffer, size);
    return room ? memset(room, 0, size) : NULL;
}

void buffer_put_u8(struct buffer *buffer, uint8_t value)
{
    buffer_append(buffer, &value, 1);
}

void buffer_put_u32(struct buffer *buffer, uint32_t value)
{
    uint8_t *room = buffer_extend(buffer, 4);
    if (room) store_u32(room, value);
}

void buffer_put_u64(struct buffer *buffer, uint64_t value)
{
    uint8_t *room = buffer_extend(buffer, 8);
    if (room) store_u64(room, value);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    memset(buffer, 0, sizeof *buffer);
}
