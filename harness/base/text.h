/* Small string helpers. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

/* Both cut what does not fit, and always terminate. */
void text_copy(char *out, size_t capacity, const char *text);
void text_append(char *out, size_t capacity, const char *format, ...) PRINTF_LIKE(3);

/* A copy on the heap, of "" for NULL. Returns NULL when out of memory. */
char *text_clone(const char *text);

/* The length of the well-formed UTF-8 character that starts here, or 0. */
size_t text_character_size(const char *text, size_t size);

/* C0 and C1 controls, and the marks that reorder the text around them. */
bool text_is_control(const char *character, size_t size);

bool text_is_utf8(const char *text);

/* Turns each byte that is not part of well-formed UTF-8 into '?'. */
void text_repair(char *text);

/* Reads a whole string as a decimal or 0x number, with no sign and no overflow. */
bool text_to_u64(const char *text, uint64_t *value);

/* Finds what a misspelt word most likely meant. Start with {word}, offer each candidate, and read
 * best, which stays NULL if none was close. */
struct suggestion {
    const char *word;
    const char *best;
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);

#endif
