/* Where a recording's bytes come from and go to, and how they are packed. */
#ifndef FORMAT_STREAM_H
#define FORMAT_STREAM_H

#include <stdio.h>

#include "base/buffer.h"
#include "base/problem.h"

struct source {
    void *context;
    /* Fills `data`, short only at the end of the stream, and says how much in `got`. */
    bool (*read)(void *context, void *data, size_t size, size_t *got, struct problem *problem);
};

struct source stdio_source(FILE *file);

struct sink {
    void *context;
    /* Writes it all, and holds nothing back. */
    bool (*write)(void *context, const void *data, size_t size, struct problem *problem);
};

/* Without one, chunks are written stored, and a deflated one cannot be read. */
struct codec {
    /* Appends the packed bytes to `out`. */
    bool (*deflate)(const void *data, size_t size, struct buffer *out);
    /* Fails unless the packed bytes make exactly out_size. */
    bool (*inflate)(const void *data, size_t size, void *out, size_t out_size);
};

const struct codec *zlib_codec(void);

#endif
