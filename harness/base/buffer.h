/* Growable bytes, also used as an array of structs. Zeroed is empty. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed; /* memory ran out; it stays set, so a run of appends needs one check */
};

/* The buffer as an array. */
#define BUFFER_ITEMS(buffer, type) ((type *)(void *)(buffer).data)
#define BUFFER_COUNT(buffer, type) ((buffer).size / sizeof(type))

/* Makes room for `extra` more bytes. On success, data is not NULL. */
bool buffer_reserve(struct buffer *buffer, size_t extra);

/* Adds `size` bytes that are not yet set, and returns them, or NULL. */
static inline void *buffer_extend(struct buffer *buffer, size_t size)
{
    bool fits = buffer->data && size <= buffer->capacity - buffer->size;
    if (!fits && !buffer_reserve(buffer, size)) return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

bool buffer_append(struct buffer *buffer, const void *data, size_t size);
void *buffer_append_zeros(struct buffer *buffer, size_t size);
void buffer_put_u8(struct buffer *buffer, uint8_t value);
void buffer_put_u32(struct buffer *buffer, uint32_t value);
void buffer_put_u64(struct buffer *buffer, uint64_t value);
void buffer_free(struct buffer *buffer);

#endif
