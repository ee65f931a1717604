/* A list of strings that it owns: a program's arguments, or its environment. Zeroed is empty. */
#ifndef OS_WORDS_H
#define OS_WORDS_H

#include "base/buffer.h"
#include "base/problem.h"

struct words {
    struct buffer list; /* of char *, with a NULL after them; check list.failed */
};

static inline size_t words_count(const struct words *words)
{
    return BUFFER_COUNT(words->list, char *);
}

static inline char *words_at(const struct words *words, size_t index)
{
    return BUFFER_ITEMS(words->list, char *)[index];
}

void words_add(struct words *words, const char *format, ...) PRINTF_LIKE(2);
void words_add_all(struct words *words, const struct words *more);

/* Adds the words of a text, or none for NULL. Quotes and backslashes work as in a shell, and
 * nothing is expanded. Returns false if a quote is left open. */
bool words_split(struct words *words, const char *text);

/* Adds NAME=, followed by the values with spaces between them. */
void words_add_variable(struct words *words, const char *name, const struct words *values);

bool words_has(const struct words *words, const char *word);

/* Cuts what does not fit. */
void words_join(const struct words *words, const char *separator, char *out, size_t capacity);

void words_free(struct words *words);

#endif
