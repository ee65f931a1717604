/* A snapshot, as little-endian 32-bit words. One function serves to measure, write and read each
 * part of the state, so the three cannot drift apart. */
#ifndef BELT_ENGINE_STREAM_H
#define BELT_ENGINE_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* With neither `out` nor `in`, it measures. */
struct stream {
    unsigned char *out;
    const unsigned char *in;
    size_t size, used;
    bool failed;
};

static inline void stream_words(struct stream *stream, void *words, size_t count)
{
    size_t size = count * 4;
    if (stream->failed || size == 0) return;
    if (stream->in || stream->out) {
        stream->failed = size > stream->size - stream->used;
        if (stream->failed) return;
        unsigned char *to = stream->in ? words : stream->out + stream->used;
        const unsigned char *from = stream->in ? stream->in + stream->used : words;
#if defined __BYTE_ORDER__ && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        for (size_t i = 0; i < size; i++) to[i] = from[i ^ 3];
#else
        memcpy(to, from, size);
#endif
    }
    stream->used += size;
}

/* A count that is read is never left above `most`. */
static inline void stream_count(struct stream *stream, uint32_t *count, uint32_t most)
{
    stream_words(stream, count, 1);
    if (!stream->in || *count <= most) return;
    stream->failed = true;
    *count = 0;
}

#endif
