/* Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark. */
#ifndef FORMAT_ENCODING_H
#define FORMAT_ENCODING_H

#include "format/stream.h"

/* Points `text` at the same in UTF-8, with no mark, and maybe with no NUL after it. That may be in
 * `room`, which starts empty and needs freeing either way. A failure's message starts with a line.
 */
bool encoding_to_utf8(const char **text, size_t *size, struct buffer *room,
                      struct problem *problem);

/* The same for a stream, whose line ends all become \n. It keeps a byte order mark. Zeroed but for
 * `source`, it is ready. */
struct text_stream {
    struct source source;
    bool has_begun, has_ended, is_after_return;
    const char *encoding; /* NULL for UTF-8 */
    struct buffer wide;   /* what is not yet decoded */
};

/* Appends the next stretch, which may be empty. */
bool text_stream_read(struct text_stream *stream, struct buffer *out, struct problem *problem);
void text_stream_free(struct text_stream *stream);

#endif
