/* Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark. */
#ifndef FORMAT_ENCODING_H
#define FORMAT_ENCODING_H

#include "base/buffer.h"
#include "base/problem.h"

/* Points `text` at the same in UTF-8, with no mark, and maybe with no NUL after it. That may be in
 * `room`, which starts empty and needs freeing either way. A failure's message starts with a line.
 */
bool encoding_to_utf8(const char **text, size_t *size, struct buffer *room,
                      struct problem *problem);

#endif
