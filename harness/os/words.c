#include "os/words.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

void words_add(struct words *words, const char *format, ...)
{
    char *entries[2] = {NULL, NULL};
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&entries[0], format, arguments);
    va_end(arguments);
    if (size < 0)
        words->list.failed = true;
    else if (buffer_append(&words->list, entries, sizeof entries))
        words->list.size -= sizeof *entries;
    else
        free(entries[0]);
}

void words_add_all(struct words *words, const struct words *more)
{
    for (size_t i = 0; i < words_count(more); i++) words_add(words, "%s", words_at(more, i));
    words->list.failed |= more->list.failed;
}

static void add_buffer(struct words *words, struct buffer *word)
{
    buffer_put_u8(word, 0);
    if (word->failed)
        words->list.failed = true;
    else
        words_add(words, "%s", (const char *)word->data);
    buffer_free(word);
}

bool words_split(struct words *words, const char *text)
{
    char quote = '\0';
    while (text && *(text += strspn(text, " \t\r\n\v\f"))) {
        struct buffer word = {0};
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            bool escapes =
                *text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\", text[1])));
            if (*text == quote)
                quote = '\0';
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                buffer_put_u8(&word, (uint8_t)(escapes ? *++text : *text));
        }
        add_buffer(words, &word);
    }
    return !quote;
}

void words_add_variable(struct words *words, const char *name, const struct words *values)
{
    struct buffer text = {0};
    buffer_append(&text, name, strlen(name));
    buffer_put_u8(&text, '=');
    for (size_t i = 0; i < words_count(values); i++) {
        if (i > 0) buffer_put_u8(&text, ' ');
        buffer_append(&text, words_at(values, i), strlen(words_at(values, i)));
    }
    add_buffer(words, &text);
    words->list.failed |= values->list.failed;
}

bool words_has(const struct words *words, const char *word)
{
    for (size_t i = 0; i < words_count(words); i++)
        if (strcmp(words_at(words, i), word) == 0) return true;
    return false;
}

void words_join(const struct words *words, const char *separator, char *out, size_t capacity)
{
    *out = '\0';
    for (size_t i = 0; i < words_count(words); i++)
        text_append(out, capacity, "%s%s", i ? separator : "", words_at(words, i));
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words_count(words); i++) free(words_at(words, i));
    buffer_free(&words->list);
}
