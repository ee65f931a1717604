/* What a game tells of its machine, as the JSON object that a header holds. */
#ifndef EMBED_FACTS_H
#define EMBED_FACTS_H

#include "format/header.h"

enum { LONGEST_FACT = 64 << 10 };

/* `facts` has each key and value after the other, as strings. A key that it has gets the new value.
 * Texts are cut to LONGEST_FACT, and a fact that the header has no room for is left out. Fails only
 * for lack of memory. */
bool facts_set(struct buffer *facts, const char *key, const char *value, struct header *header);

/* Appends at most `limit` bytes of a text, as well-formed UTF-8, with a NUL that the size counts.
 */
bool append_repaired(struct buffer *out, const char *text, size_t limit);

#endif
