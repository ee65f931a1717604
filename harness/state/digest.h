/* The hash of a state's image. */
#ifndef STATE_DIGEST_H
#define STATE_DIGEST_H

#include "base/buffer.h"

/* An image larger than this hashes as a hash of its blocks' hashes, and has no locating sums. */
enum { LARGE_IMAGE_SIZE = 256 << 10, IMAGE_BLOCK_SIZE = 4 << 10 };

/* For a large image, it leaves the blocks' hashes in `blocks`; check blocks->failed. */
uint64_t image_digest(const uint8_t *image, size_t size, struct buffer *blocks);

/* The digest of an image that comes in pieces. Zeroed is ready to begin. */
struct digest_stream {
    struct hasher *hasher; /* of the image, or of a large one's blocks' hashes */
    struct buffer block;   /* one that is not yet whole */
    size_t size;
    bool is_large;
};

/* Whether it is large must be guessed beforehand. Returns false if there is no memory. */
bool digest_stream_begin(struct digest_stream *stream, bool is_large);
void digest_stream_add(struct digest_stream *stream, const void *data, size_t size);

/* Ends it. Always false after a wrong guess. */
bool digest_stream_is(struct digest_stream *stream, uint64_t hash);
void digest_stream_free(struct digest_stream *stream);

#endif
