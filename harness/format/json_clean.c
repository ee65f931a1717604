#include "format/json_clean.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/json.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

struct scanner {
    const char *at, *end;
    int line;
    struct json_clean *clean;
    struct problem *problem;
};

static bool fault(const struct scanner *scanner, const char *format, ...) PRINTF_LIKE(2);

static bool fault(const struct scanner *scanner, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    problem_set(scanner->problem, VERDICT_UNUSABLE, "%s", message);
    problem_at_line(scanner->problem, (uint64_t)scanner->line);
    return false;
}

static size_t bytes_left(const struct scanner *scanner)
{
    return (size_t)(scanner->end - scanner->at);
}

/* The next byte, or 0 at the end. */
static int peek(const struct scanner *scanner)
{
    return scanner->at < scanner->end ? (unsigned char)*scanner->at : 0;
}

static inline bool sees(const struct scanner *scanner, const char *text)
{
    if (peek(scanner) != (unsigned char)text[0]) return false;
    size_t length = strlen(text);
    return length <= bytes_left(scanner) && memcmp(scanner->at, text, length) == 0;
}

static inline bool skip(struct scanner *scanner, const char *text)
{
    if (!sees(scanner, text)) return false;
    scanner->at += strlen(text);
    return true;
}

static void emit(struct scanner *scanner, const char *text)
{
    buffer_append(&scanner->clean->text, text, strlen(text));
}

static bool at_line_end(const struct scanner *scanner)
{
    return bytes_left(scanner) == 0 || peek(scanner) == '\n' || peek(scanner) == '\r';
}

static bool skip_line_end(struct scanner *scanner)
{
    if (!skip(scanner, "\n") && !skip(scanner, "\r\n") && !skip(scanner, "\r")) return false;
    scanner->line++;
    return true;
}

static bool skip_space(struct scanner *scanner)
{
    /* The last three come with pasted text: no-break space, zero-width space, byte order mark. */
    static const char *const spaces[] = {" ", "\t", "\u00a0", "\u200b", "\ufeff"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (skip(scanner, spaces[i])) return true;
    return skip_line_end(scanner);
}

static bool skip_blanks(struct scanner *scanner)
{
    for (;;) {
        if (peek(scanner) > ' ' && peek(scanner) < 0x80 && !sees(scanner, "/") &&
            !sees(scanner, "#"))
            return true;
        const struct scanner start = *scanner;
        if (skip(scanner, "//") || skip(scanner, "#")) {
            while (!at_line_end(scanner)) scanner->at++;
        } else if (skip(scanner, "/*")) {
            while (!skip(scanner, "*/")) {
                if (bytes_left(scanner) == 0) return fault(&start, "this comment is never closed");
                if (!skip_line_end(scanner)) scanner->at++;
            }
        } else if (!skip_space(scanner)) {
            return true;
        }
    }
}

/* Of the name, number or mixture of both that starts here. */
static size_t word_length(const struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    while (isalnum(peek(&ahead)) || (peek(&ahead) && strchr("_+-.", peek(&ahead)))) ahead.at++;
    return (size_t)(ahead.at - scanner->at);
}

static int shown_length(size_t length)
{
    enum { LONGEST_SHOWN = 40 };
    return length < LONGEST_SHOWN ? (int)length : LONGEST_SHOWN;
}

static bool unexpected(const struct scanner *scanner, const char *wanted, const char *word_hint)
{
    static const char *const curly_quotes[] = {"\u201c", "\u201d", "\u201e", "\u2018", "\u2019"};
    if (bytes_left(scanner) == 0) return fault(scanner, "the text ends where %s belongs", wanted);
    if (sees(scanner, "'")) return fault(scanner, "use double quotes (\"), not single quotes");
    for (size_t i = 0; i < COUNT_OF(curly_quotes); i++)
        if (sees(scanner, curly_quotes[i]))
            return fault(scanner, "use straight double quotes (\"), not curly quotes");

    size_t length = word_length(scanner);
    const char *hint = length > 0 ? word_hint : "";
    if (length == 0) length = text_character_size(scanner->at, bytes_left(scanner));
    if (length == 0 || iscntrl(peek(scanner)))
        return fault(scanner, "expected %s, but found the byte 0x%02x (is this a text file?)",
                     wanted, (unsigned)peek(scanner));
    return fault(scanner, "expected %s, but found '%.*s'%s", wanted, shown_length(length),
                 scanner->at, hint);
}

/* Reads \uXXXX. Returns -1 for anything else. */
static long scan_code_unit(struct scanner *scanner)
{
    char digits[5] = "";
    if (!skip(scanner, "\\u")) return -1;
    for (size_t i = 0; i < 4; i++) {
        if (!isxdigit(peek(scanner))) return -1;
        digits[i] = *scanner->at++;
    }
    return strtol(digits, NULL, 16);
}

static bool scan_escape(struct scanner *scanner)
{
    if (bytes_left(scanner) >= 2 && scanner->at[1] && strchr("\"\\/bfnrt", scanner->at[1])) {
        scanner->at += 2;
        return true;
    }
    long unit = scan_code_unit(scanner);
    if (unit < 0)
        return fault(scanner, "a backslash starts no escape (in a path, write / or \\\\)");
    if (unit == 0) return fault(scanner, "a string cannot hold \\u0000");
    if (unit < 0xd800 || unit > 0xdfff) return true;
    long second = unit < 0xdc00 ? scan_code_unit(scanner) : -1;
    if (second >= 0xdc00 && second <= 0xdfff) return true;
    return fault(scanner, "\\u%04lx is half of a character", unit);
}

static bool scan_string(struct scanner *scanner)
{
    const char *start = scanner->at++;
    while (!skip(scanner, "\"")) {
        if (peek(scanner) >= ' ' && peek(scanner) < 0x7f && peek(scanner) != '\\') {
            scanner->at++;
            continue;
        }
        size_t length = text_character_size(scanner->at, bytes_left(scanner));
        if (at_line_end(scanner)) return fault(scanner, "a string lacks its closing quote (\")");
        if (length == 0) return fault(scanner, "a string is not UTF-8 (save the file as UTF-8)");
        if (peek(scanner) < ' ' && peek(scanner) != '\t')
            return unexpected(scanner, "the rest of a string", "");
        if (peek(scanner) != '\\')
            scanner->at += length;
        else if (!scan_escape(scanner))
            return false;
    }
    buffer_append(&scanner->clean->text, start, (size_t)(scanner->at - start));
    return true;
}

static bool skip_digits(struct scanner *scanner)
{
    const char *start = scanner->at;
    while (isdigit(peek(scanner))) scanner->at++;
    return scanner->at > start;
}

static bool skip_number(struct scanner *scanner)
{
    skip(scanner, "-");
    if (!skip(scanner, "0") && !skip_digits(scanner)) return false;
    if (skip(scanner, ".") && !skip_digits(scanner)) return false;
    if (!skip(scanner, "e") && !skip(scanner, "E")) return true;
    if (!skip(scanner, "+")) skip(scanner, "-");
    return skip_digits(scanner);
}

static bool scan_word(struct scanner *scanner, struct json_mark *mark)
{
    static const char *const literals[] = {"true", "false", "null"};
    size_t length = word_length(scanner);
    for (size_t i = 0; i < COUNT_OF(literals); i++) {
        if (length != strlen(literals[i]) || !skip(scanner, literals[i])) continue;
        emit(scanner, literals[i]);
        return true;
    }
    if (length == 0 || isalpha(peek(scanner)))
        return unexpected(scanner, "a value",
                          " (text goes in double quotes; true, false and null are in lower case)");

    const struct scanner start = *scanner;
    if (!skip_number(scanner) || scanner->at != start.at + length)
        return fault(scanner, "'%.*s' is not a number in JSON (%s)", shown_length(length), start.at,
                     sees(&start, "0x") ? "put hexadecimal in double quotes"
                                        : "write numbers like 7, -7 or 0.5");
    mark->digits = start.at;
    mark->digit_count = (uint32_t)length;
    emit(scanner, "0");
    return true;
}

static bool scan_key(struct scanner *scanner)
{
    if (peek(scanner) != '"') return unexpected(scanner, "a key", " (put it in double quotes)");
    if (!scan_string(scanner) || !skip_blanks(scanner)) return false;
    if (!skip(scanner, ":")) return unexpected(scanner, "a colon after the key", "");
    emit(scanner, ":");
    return true;
}

static bool scan_value(struct scanner *scanner, uint32_t depth);

/* Passes the comma after a member, or stops at the closing bracket or the end of the text. */
static bool scan_separator(struct scanner *scanner, const char *closer)
{
    const struct scanner after_value = *scanner;
    if (!skip_blanks(scanner)) return false;
    if (skip(scanner, ",")) return skip_blanks(scanner);
    if (sees(scanner, closer) || bytes_left(scanner) == 0) return true;
    if (word_length(scanner) > 0 || sees(scanner, "\"") || sees(scanner, "{") || sees(scanner, "["))
        return fault(&after_value, "a comma is missing after a value");
    return unexpected(scanner, *closer == '}' ? "a comma or }" : "a comma or ]", "");
}

static bool scan_members(struct scanner *scanner, const char *opener, const char *closer,
                         uint32_t depth)
{
    int first_line = scanner->line;
    if (depth >= MAX_JSON_DEPTH)
        return fault(scanner, "lists and objects nest deeper than the limit of %u", MAX_JSON_DEPTH);
    emit(scanner, opener);
    if (!skip_blanks(scanner)) return false;
    for (bool first = true; !skip(scanner, closer); first = false) {
        if (bytes_left(scanner) == 0)
            return fault(scanner, "the text ends before the %s on line %d is closed", opener,
                         first_line);
        if (!first) emit(scanner, ",");
        if (*opener == '{' && !scan_key(scanner)) return false;
        if (!scan_value(scanner, depth + 1) || !scan_separator(scanner, closer)) return false;
    }
    emit(scanner, closer);
    return true;
}

static bool scan_value(struct scanner *scanner, uint32_t depth)
{
    if (!skip_blanks(scanner)) return false;
    if (BUFFER_COUNT(scanner->clean->marks, struct json_mark) >= MAX_JSON_VALUES)
        return fault(scanner, "there are more values than the limit of %u", MAX_JSON_VALUES);
    struct json_mark *mark = buffer_extend(&scanner->clean->marks, sizeof *mark);
    if (!mark) return FAIL_MEMORY(scanner->problem);
    *mark = (struct json_mark){.line = scanner->line};

    if (skip(scanner, "{")) return scan_members(scanner, "{", "}", depth);
    if (skip(scanner, "[")) return scan_members(scanner, "[", "]", depth);
    return peek(scanner) == '"' ? scan_string(scanner) : scan_word(scanner, mark);
}

bool json_clean(const char *text, size_t size, struct json_clean *clean, struct problem *problem)
{
    struct scanner scanner = {text, text + size, 1, clean, problem};
    if (!skip_blanks(&scanner)) return false;
    if (bytes_left(&scanner) == 0) return fault(&scanner, "it is empty, and should hold JSON");
    if (!scan_value(&scanner, 0) || !skip_blanks(&scanner)) return false;
    if (bytes_left(&scanner) > 0) return unexpected(&scanner, "nothing after the JSON's end", "");
    buffer_put_u8(&clean->text, 0);
    return !clean->text.failed || FAIL_MEMORY(problem);
}
