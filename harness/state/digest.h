/* The hash of a state's image. */
#ifndef STATE_DIGEST_H
#define STATE_DIGEST_H

#include "base/buffer.h"

/* An image larger than this hashes as a hash of its blocks' hashes, and has no locating sums. */
enum { LARGE_IMAGE_SIZE = 256 << 10, IMAGE_BLOCK_SIZE = 4 << 10 };

/* `blocks` is scratch space for a large image; check blocks->failed. */
uint64_t image_digest(const uint8_t *image, size_t size, struct buffer *blocks);

#endif
