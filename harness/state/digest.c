#include "state/digest.h"

#include "base/bytes.h"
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

bool digest_stream_begin(struct digest_stream *stream, bool is_large)
{
    stream->size = stream->block.size = 0;
    stream->is_large = is_large;
    if (!stream->hasher) stream->hasher = hasher_new();
    if (!stream->hasher || !buffer_reserve(&stream->block, IMAGE_BLOCK_SIZE)) return false;
    hasher_begin(stream->hasher);
    return true;
}

static void add_block(struct digest_stream *stream, const uint8_t *block, size_t size)
{
    uint8_t hash[8];
    store_u64(hash, hash_bytes(block, size));
    hasher_add(stream->hasher, hash, sizeof hash);
    stream->block.size = 0;
}

void digest_stream_add(struct digest_stream *stream, const void *data, size_t size)
{
    struct buffer *block = &stream->block;
    stream->size += size;
    if (!stream->is_large && size > 0) hasher_add(stream->hasher, data, size);
    for (const uint8_t *at = data; stream->is_large && size > 0;) {
        size_t part = size < IMAGE_BLOCK_SIZE - block->size ? size : IMAGE_BLOCK_SIZE - block->size;
        if (part == IMAGE_BLOCK_SIZE)
            add_block(stream, at, part);
        else if (buffer_append(block, at, part) && block->size == IMAGE_BLOCK_SIZE)
            add_block(stream, block->data, block->size);
        at += part;
        size -= part;
    }
}

bool digest_stream_is(struct digest_stream *stream, uint64_t hash)
{
    if (stream->block.size > 0) add_block(stream, stream->block.data, stream->block.size);
    return stream->is_large == (stream->size > LARGE_IMAGE_SIZE) &&
           hasher_end(stream->hasher) == hash;
}

void digest_stream_free(struct digest_stream *stream)
{
    hasher_free(stream->hasher);
    stream->hasher = NULL;
    buffer_free(&stream->block);
}
