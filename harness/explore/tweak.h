/* Makes up one seat's input, or changes it a little, and keeps to the input's type. */
#ifndef EXPLORE_TWEAK_H
#define EXPLORE_TWEAK_H

#include "format/header.h"

struct tweaker {
    const struct header *match;
    uint64_t *random;
    struct buffer free_bytes; /* the offsets of those that may hold anything, as uint32_t */
};

bool tweaker_open(struct tweaker *tweaker, const struct header *match, uint64_t *random);
void tweaker_free(struct tweaker *tweaker);

/* How many of the free bytes lie in an input of this size. */
uint32_t tweak_free_count(const struct tweaker *tweaker, uint32_t size);

/* `input` has room for the largest. Both return the new size. */
uint32_t tweak_anew(const struct tweaker *tweaker, uint8_t *input);
uint32_t tweak_a_little(const struct tweaker *tweaker, uint8_t *input, uint32_t size);

/* Gives one byte any value that its type allows, if there is such a byte. */
void tweak_one_byte(const struct tweaker *tweaker, uint8_t *input, uint32_t size);

#endif
