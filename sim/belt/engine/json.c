#include "real.h"

#include "json.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { END = -1, NAME_SIZE = 48 };

struct reader {
    const char *start, *at, *end;
    char *error;
};

static void say_more(struct reader *reader, const char *format, va_list arguments)
{
    size_t used = strlen(reader->error);
    vsnprintf(reader->error + used, JSON_ERROR_SIZE - used, format, arguments);
}

/* The first call starts the message, and any other adds to it. */
static bool refuse(struct reader *reader, const char *format, ...)
{
    unsigned long line = 1;
    for (const char *at = reader->start; at < reader->at; at++) line += *at == '\n';
    if (!*reader->error && memchr(reader->start, '\n', (size_t)(reader->end - reader->start)))
        snprintf(reader->error, JSON_ERROR_SIZE, "line %lu: ", line);
    va_list arguments;
    va_start(arguments, format);
    say_more(reader, format, arguments);
    va_end(arguments);
    return false;
}

static int peek(const struct reader *reader)
{
    return reader->at < reader->end ? (unsigned char)*reader->at : END;
}

static bool skip_word(struct reader *reader, const char *word)
{
    size_t length = strlen(word);
    if ((size_t)(reader->end - reader->at) < length || memcmp(reader->at, word, length) != 0)
        return false;
    reader->at += length;
    return true;
}

static void skip_space(struct reader *reader)
{
    for (;;) {
        if (peek(reader) > 0 && strchr(" \t\r\n", peek(reader))) {
            reader->at++;
        } else if (skip_word(reader, "//") || skip_word(reader, "#")) {
            while (peek(reader) != END && !strchr("\r\n", peek(reader))) reader->at++;
        } else if (skip_word(reader, "/*")) {
            while (peek(reader) != END && !skip_word(reader, "*/")) reader->at++;
        } else {
            return;
        }
    }
}

static bool take(struct reader *reader, const char *word)
{
    skip_space(reader);
    return skip_word(reader, word);
}

static bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static bool take_digits(struct reader *reader, double *value, int *count)
{
    for (*count = 0; is_digit(peek(reader)) && *count < 100; ++*count)
        *value = *value * 10 + (*reader->at++ - '0');
    return *count > 0 && !is_digit(peek(reader));
}

static bool take_number(struct reader *reader, const struct json_member *member, double *value)
{
    bool is_negative = take(reader, "-");
    int digits = 0;
    int decimals = 0;
    double exponent = 0;
    *value = 0;
    if (!take_digits(reader, value, &digits)) return false;
    if (skip_word(reader, ".") && !take_digits(reader, value, &decimals)) return false;
    if (skip_word(reader, "e") || skip_word(reader, "E")) {
        bool is_small = !skip_word(reader, "+") && skip_word(reader, "-");
        if (!take_digits(reader, &exponent, &digits) || exponent > 100) return false;
        decimals += is_small ? (int)exponent : -(int)exponent;
    }
    double scale = 1;
    for (int i = decimals < 0 ? -decimals : decimals; i > 0; i--) scale *= 10;
    *value = decimals < 0 ? *value * scale : *value / scale;
    if (is_negative) *value = 0 - *value;
    return *value >= member->low && *value <= member->high;
}

static bool parse_hex(const char *text, size_t digits, uint32_t *value)
{
    static const char lower[] = "0123456789abcdef";
    *value = 0;
    for (size_t i = 0; i < digits; i++) {
        const char *digit = (unsigned char)text[i] >= '0' ? strchr(lower, text[i] | 0x20) : NULL;
        if (!digit) return false;
        *value = *value * 16 + (uint32_t)(digit - lower);
    }
    return true;
}

static bool take_code_unit(struct reader *reader, uint32_t *unit)
{
    if (reader->end - reader->at < 4 || !parse_hex(reader->at, 4, unit)) return false;
    reader->at += 4;
    return true;
}

/* After a backslash. Returns how many bytes of UTF-8 it stands for, or 0. */
static size_t take_escape(struct reader *reader, char bytes[4])
{
    uint32_t code = 0;
    uint32_t low = 0;
    if (peek(reader) > 0 && strchr("\"\\/", peek(reader)))
        code = (unsigned char)*reader->at++;
    else if (!skip_word(reader, "u") || !take_code_unit(reader, &code))
        return 0;
    if (code >> 11 == 0xd800 >> 11) {
        if (code >= 0xdc00 || !skip_word(reader, "\\u") || !take_code_unit(reader, &low) ||
            low >> 10 != 0xdc00 >> 10)
            return 0;
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6) bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(length == 1 ? code : (0xff00U >> length | code) & 0xff);
    return length;
}

/* Control characters are refused, since the text may end up in a terminal. */
static bool take_text(struct reader *reader, char *text, size_t capacity)
{
    if (!take(reader, "\"")) return false;
    memset(text, 0, capacity);
    for (size_t used = 0; !skip_word(reader, "\"");) {
        if (peek(reader) == END) return false;
        char bytes[4] = {*reader->at++};
        size_t length = *bytes == '\\' ? take_escape(reader, bytes) : 1;
        if (length == 0 || (unsigned char)*bytes < ' ' || *bytes == 0x7f ||
            used + length >= capacity)
            return false;
        memcpy(text + used, bytes, length);
        used += length;
    }
    return true;
}

static bool take_real(struct reader *reader, const struct json_member *member, unsigned char *out)
{
    double value = 0;
    if (!take_number(reader, member, &value)) return false;
    memcpy(out, &(float){(float)value}, sizeof(float));
    return true;
}

static bool take_scalar(struct reader *reader, const struct json_member *member, unsigned char *out)
{
    char text[JSON_TEXT_SIZE];
    double number = 0;
    uint32_t word = 0;
    switch (member->kind) {
    case JSON_REAL: return take_real(reader, member, out);
    case JSON_TEXT: return take_text(reader, (char *)out, JSON_TEXT_SIZE);
    case JSON_POINT:
        if (!take(reader, "[") || !take_real(reader, member, out) || !take(reader, ",") ||
            !take_real(reader, member, out + sizeof(float)))
            return false;
        take(reader, ",");
        return take(reader, "]");
    case JSON_COLOR:
        if (!take_text(reader, text, sizeof text) || *text != '#' || strlen(text) != 7 ||
            !parse_hex(text + 1, 6, &word))
            return false;
        word = word << 8 | 0xff;
        break;
    default:
        if (!take_number(reader, member, &number) || number != (int32_t)number) return false;
        word = (uint32_t)(int32_t)number;
    }
    memcpy(out, &word, sizeof word);
    return true;
}

static bool refuse_value(struct reader *reader, const char *name, const struct json_member *member)
{
    static const char *const wanted[] = {
        [JSON_WHOLE] = "a whole number from %ld to %ld",
        [JSON_REAL] = "a number from %ld to %ld",
        [JSON_POINT] = "[x, y], each from %ld to %ld",
        [JSON_TEXT] = "a string of up to 31 bytes, with no control characters",
        [JSON_COLOR] = "a colour, such as \"#ff8800\"",
        [JSON_OBJECT] = "an object",
        [JSON_LIST] = "a list of %ld to %ld"};
    refuse(reader, "\"%s\" must be ", name);
    return refuse(reader, wanted[member->kind], (long)member->low, (long)member->high);
}

static bool take_value(struct reader *reader, const char *name, const struct json_member *member,
                       unsigned char *base, bool is_in_list);

static bool take_list(struct reader *reader, const struct json_member *list, unsigned char *base)
{
    uint32_t count = 0;
    while (!take(reader, "]")) {
        if (count == (uint32_t)list->high) return refuse_value(reader, list->name, list);
        unsigned char *item = base + list->offset + count++ * list->item_size;
        memset(item, 0, list->item_size);
        if (!take_value(reader, list->name, list->inner, item, true)) return false;
        if (!take(reader, ",") && peek(reader) != ']') return refuse(reader, "expected , or ]");
    }
    memcpy(base + list->count_offset, &count, sizeof count);
    return count >= (uint32_t)list->low || refuse_value(reader, list->name, list);
}

static bool refuse_key(struct reader *reader, const char *key, const struct json_member *members)
{
    refuse(reader, "there is no \"%s\"; the keys here are", key);
    for (const struct json_member *member = members; member->name; member++)
        refuse(reader, "%s %s", member == members ? "" : ",", member->name);
    return false;
}

static bool take_members(struct reader *reader, const struct json_member *members,
                         unsigned char *base, bool is_in_list)
{
    uint32_t seen = 0;
    while (!take(reader, "}")) {
        char key[NAME_SIZE];
        if (!take_text(reader, key, sizeof key) || !take(reader, ":"))
            return refuse(reader, "expected a key in double quotes, and a colon");
        uint32_t i = 0;
        while (members[i].name && strcmp(members[i].name, key) != 0) i++;
        if (!members[i].name) return refuse_key(reader, key, members);
        if (seen & 1U << i) return refuse(reader, "\"%s\" is given twice", key);
        seen |= 1U << i;
        if (!take_value(reader, key, &members[i], base, is_in_list)) return false;
        if (!take(reader, ",") && peek(reader) != '}') return refuse(reader, "expected , or }");
    }
    for (uint32_t i = 0; is_in_list && members[i].name; i++)
        if (members[i].low > 0 && !(seen & 1U << i))
            return refuse(reader, "\"%s\" is missing", members[i].name);
    return true;
}

static bool take_value(struct reader *reader, const char *name, const struct json_member *member,
                       unsigned char *base, bool is_in_list)
{
    if (member->kind == JSON_OBJECT && take(reader, "{"))
        return take_members(reader, member->inner, base + member->offset, is_in_list);
    if (member->kind == JSON_LIST && take(reader, "[")) return take_list(reader, member, base);
    return (member->kind < JSON_OBJECT && take_scalar(reader, member, base + member->offset)) ||
           refuse_value(reader, name, member);
}

bool json_read(const char *text, size_t size, const struct json_member *members, void *out,
               char error[JSON_ERROR_SIZE])
{
    struct reader reader = {text, text, text + size, error};
    *error = '\0';
    skip_word(&reader, "\xef\xbb\xbf");
    if (memchr(text, 0, size < 4 ? size : 4))
        return refuse(&reader, "it is not UTF-8 text; if it is UTF-16, save it as UTF-8");
    if (!take(&reader, "{")) return refuse(&reader, "expected a JSON object");
    if (!take_members(&reader, members, out, false)) return false;
    skip_space(&reader);
    return peek(&reader) == END || refuse(&reader, "there is more after the object's end");
}
