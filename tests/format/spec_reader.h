/* A second reader, written from docs/format.md alone, to prove that page. It shares no code with
 * the harness, so it must include nothing of it. */
#ifndef FORMAT_SPEC_READER_H
#define FORMAT_SPEC_READER_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Prints what a whole file holds, a line for each thing, and aborts if it breaks the page. */
void spec_print(const uint8_t *file, size_t size, FILE *out);

/* Finds the index from the file's last bytes, checks that each item leads to its keyframe, and
 * returns their number. */
size_t spec_index(const uint8_t *file, size_t size, uint64_t ticks[1024]);

/* Prints bytes in hex, after a space. */
void spec_print_bytes(FILE *out, const void *bytes, size_t size);

#endif
