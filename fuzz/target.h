/* What the libFuzzer targets share. */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "format/entry.h"
#include "format/header.h"
#include "format/stream.h"

/* A target aborts if what must hold does not. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Uses up the cursor. */
struct source source_of_cursor(struct cursor *cursor);

/* A reader of either form. */
struct any_reader {
    const struct header *header;
    void *context;
    const struct entry *(*next)(void *context, struct problem *problem);
};

/* Reads it all, and does with it what commands do: touches every byte, names each state's fields,
 * and writes it in both forms. What was written whole must then read back whole. */
void consume(struct any_reader reader);

#endif
