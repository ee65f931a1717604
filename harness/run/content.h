/* A match's content file: a level, a ROM. Recordings know it by its size and hash. */
#ifndef RUN_CONTENT_H
#define RUN_CONTENT_H

#include "format/header.h"

/* Zeroed, there is none. */
struct content {
    struct buffer bytes;
    uint64_t hash;
    char *path; /* NULL if it came out of a recording */
};

bool content_read(struct content *content, const char *path, struct problem *problem);
bool content_copy(struct content *content, const void *data, size_t size, struct problem *problem);

/* Is it what this recording was made with? */
bool content_is(const struct content *content, const struct header *header);

/* Looks for a recording's content in a file, or anywhere under a folder. */
bool content_search(struct content *content, const char *path, const struct header *header);

void content_free(struct content *content);

#endif
