#include "format/encoding.h"

#include <iconv.h>
#include <stdint.h>
#include <string.h>

/* NULL for UTF-8. Code and JSON start with ASCII, so UTF-16 shows without a mark too. */
static const char *wide_encoding(const char *text, size_t size)
{
    if (size < 2) return NULL;
    if (memcmp(text, "\xff\xfe", 2) == 0 || (text[0] && !text[1])) return "UTF-16LE";
    if (memcmp(text, "\xfe\xff", 2) == 0 || (!text[0] && text[1])) return "UTF-16BE";
    return NULL;
}

static bool to_utf8(const char *encoding, const char *text, size_t size, struct buffer *out,
                    struct problem *problem)
{
    size_t room = size / 2 * 3;
    if (!buffer_reserve(out, room)) return FAIL_MEMORY(problem);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return FAIL(problem, VERDICT_ERROR, "this machine's C library cannot read %s", encoding);
    char *from = (char *)text;
    char *to = (char *)out->data;
    iconv(converter, &from, &size, &to, &room);
    iconv_close(converter);
    out->size = (size_t)(to - (char *)out->data);
    if (size == 0) return true;

    size_t line = 1;
    for (size_t i = 0; i < out->size; i++) line += out->data[i] == '\n';
    return FAIL(problem, VERDICT_UNUSABLE, "line %zu: this is neither UTF-8 nor UTF-16 text", line);
}

bool encoding_to_utf8(const char **text, size_t *size, struct buffer *room, struct problem *problem)
{
    static const char mark[] = "\xef\xbb\xbf";
    const char *encoding = wide_encoding(*text, *size);
    if (encoding) {
        if (!to_utf8(encoding, *text, *size, room, problem)) return false;
        *text = (const char *)room->data;
        *size = room->size;
    }
    if (*size >= strlen(mark) && memcmp(*text, mark, strlen(mark)) == 0) {
        *text += strlen(mark);
        *size -= strlen(mark);
    }
    return true;
}
