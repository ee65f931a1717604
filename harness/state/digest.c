#include "state/digest.h"

#include "base/hash.h"

uint64_t image_digest(const uint8_t *image, size_t size, struct buffer *blocks)
{
    if (size <= LARGE_IMAGE_SIZE) return hash_bytes(image, size);
    blocks->size = 0;
    for (size_t at = 0; at < size; at += IMAGE_BLOCK_SIZE) {
        size_t left = size - at;
        buffer_put_u64(blocks,
                       hash_bytes(image + at, left < IMAGE_BLOCK_SIZE ? left : IMAGE_BLOCK_SIZE));
    }
    return hash_bytes(blocks->data, blocks->size);
}
