/* Numbers as packets hold them: seven bits a byte, lowest first, so that none ever wraps. */
#ifndef NET_WIRE_H
#define NET_WIRE_H

#include "base/buffer.h"
#include "base/bytes.h"

enum { NUMBER_SIZE_MAX = 10 };

/* Returns where it ended. */
static inline uint8_t *store_number(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline void put_number(struct buffer *out, uint64_t value)
{
    if (buffer_reserve(out, NUMBER_SIZE_MAX))
        out->size = (size_t)(store_number(out->data + out->size, value) - out->data);
}

static inline uint64_t cursor_number(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
    cursor->overrun = true;
    return 0;
}

/* Bytes with their size in front. */
static inline void put_sized(struct buffer *out, const void *data, size_t size)
{
    put_number(out, size);
    buffer_append(out, data, size);
}

static inline struct cursor cursor_sized(struct cursor *cursor)
{
    uint64_t size = cursor_number(cursor);
    if (size > cursor->left) cursor->overrun = true;
    struct cursor part = {cursor_take(cursor, (size_t)size), (size_t)size, false};
    if (cursor->overrun) part.left = 0;
    return part;
}

static inline uint64_t least_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t most_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif
