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

/* Appends as much as is whole UTF-16, and leaves in `size` how many bytes were not. */
static bool append_narrow(const char *encoding, const char *text, size_t *size, struct buffer *out,
                          struct problem *problem)
{
    size_t room = *size / 2 * 3;
    if (!buffer_reserve(out, room)) return FAIL_MEMORY(problem);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return FAIL(problem, VERDICT_ERROR, "this machine's C library cannot read %s", encoding);
    char *from = (char *)text;
    char *to = (char *)out->data + out->size;
    iconv(converter, &from, size, &to, &room);
    iconv_close(converter);
    out->size = (size_t)(to - (char *)out->data);
    return true;
}

static bool to_utf8(const char *encoding, const char *text, size_t size, struct buffer *out,
                    struct problem *problem)
{
    if (!append_narrow(encoding, text, &size, out, problem)) return false;
    if (size == 0) return true;

    size_t line = 1;
    for (size_t i = 0; i < out->size; i++) line += out->data[i] == '\n';
    problem_set(problem, VERDICT_UNUSABLE, "this is neither UTF-8 nor UTF-16 text");
    problem_at_line(problem, line);
    return false;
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

/* A character may lie across two reads. What is wrong ends the text, as if it were cut short. */
static bool decode_from(struct text_stream *stream, struct buffer *out, size_t start,
                        struct problem *problem)
{
    enum { LONGEST_CHARACTER = 4 };
    struct buffer *wide = &stream->wide;
    if (!buffer_append(wide, out->data + start, out->size - start)) return FAIL_MEMORY(problem);
    size_t left = wide->size;
    out->size = start;
    if (!append_narrow(stream->encoding, (const char *)wide->data, &left, out, problem))
        return false;
    memmove(wide->data, wide->data + wide->size - left, left);
    wide->size = left;
    stream->has_ended |= left >= LONGEST_CHARACTER;
    return true;
}

static void unify_line_ends(struct text_stream *stream, struct buffer *out, size_t start)
{
    size_t end = out->size;
    if (!stream->is_after_return && !memchr(out->data + start, '\r', end - start)) return;
    out->size = start;
    for (size_t at = start; at < end; at++) {
        uint8_t byte = out->data[at];
        if (byte != '\n' || !stream->is_after_return)
            out->data[out->size++] = byte == '\r' ? '\n' : byte;
        stream->is_after_return = byte == '\r';
    }
}

bool text_stream_read(struct text_stream *stream, struct buffer *out, struct problem *problem)
{
    enum { READ_SIZE = 64 << 10 };
    size_t start = out->size;
    size_t got = 0;
    if (!buffer_reserve(out, READ_SIZE)) return FAIL_MEMORY(problem);
    if (!stream->source.read(stream->source.context, out->data + start, READ_SIZE, &got, problem))
        return false;
    out->size += got;
    stream->has_ended = got < READ_SIZE;
    if (!stream->has_begun) stream->encoding = wide_encoding((const char *)out->data + start, got);
    stream->has_begun = true;
    if (stream->encoding && !decode_from(stream, out, start, problem)) return false;
    unify_line_ends(stream, out, start);
    return true;
}

void text_stream_free(struct text_stream *stream)
{
    buffer_free(&stream->wide);
}
