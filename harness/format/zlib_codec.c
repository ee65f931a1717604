/* The only file of the format that needs zlib: a build without it leaves this out. */
#include "format/stream.h"

#define ZLIB_CONST
#include <limits.h>
#include <zlib.h>

enum {
    RAW_DEFLATE = -MAX_WBITS, /* chunks have their own checksums */
    MEMORY_LEVEL = 8,
    LARGE_SIZE = 2 << 20 /* from here on, time matters more than the last few percent */
};

static bool zlib_deflate(const void *data, size_t size, struct buffer *out)
{
    z_stream stream = {.next_in = data, .avail_in = (uInt)size};
    int level = size < LARGE_SIZE ? Z_DEFAULT_COMPRESSION : Z_BEST_SPEED;
    if (size > INT_MAX || deflateInit2(&stream, level, Z_DEFLATED, RAW_DEFLATE, MEMORY_LEVEL,
                                       Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    stream.avail_out = (uInt)deflateBound(&stream, (uLong)size);
    bool done = buffer_reserve(out, stream.avail_out);
    if (done) {
        stream.next_out = out->data + out->size;
        done = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    }
    if (done) out->size += stream.total_out;
    deflateEnd(&stream);
    return done;
}

static bool zlib_inflate(const void *data, size_t size, void *out, size_t out_size)
{
    z_stream stream = {
        .next_in = data, .avail_in = (uInt)size, .next_out = out, .avail_out = (uInt)out_size};
    if (size > INT_MAX || out_size > INT_MAX || inflateInit2(&stream, RAW_DEFLATE) != Z_OK)
        return false;
    bool done = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    return done && stream.avail_in == 0 && stream.avail_out == 0;
}

const struct codec *zlib_codec(void)
{
    static const struct codec codec = {zlib_deflate, zlib_inflate};
    return &codec;
}
