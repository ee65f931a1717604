/* Paths, and the small files that the matrix's processes leave for each other. */
#ifndef MATRIX_FILES_H
#define MATRIX_FILES_H

#include <limits.h>
#include <stdio.h>

#include "base/problem.h"

struct file_path {
    char text[PATH_MAX];
};

struct file_path path_format(const char *format, ...) PRINTF_LIKE(1);

bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);

/* Opens a file for writing, and makes the folders that lead to it. Returns NULL on failure. */
FILE *file_create(const char *path, struct problem *problem);

/* Closes it, and fails if any write did. */
bool file_finish(FILE *file, const char *path, struct problem *problem);

bool file_write(const char *path, const void *data, size_t size, struct problem *problem);

/* A whole file, for reading. Zeroed is empty. */
struct mapping {
    const unsigned char *data;
    size_t size;
};

bool mapping_open(struct mapping *mapping, const char *path, struct problem *problem);
void mapping_close(struct mapping *mapping);

/* Waits until no other process holds the lock of this name. Returns a descriptor to close, or -1 on
 * failure or an interrupt. */
int file_lock(const char *path, struct problem *problem);

#endif
