/* The small files that simctl's processes leave for each other. A user's go through os/output.h. */
#ifndef OS_FILES_H
#define OS_FILES_H

#include <stdio.h>
#include <sys/types.h>

#include "os/paths.h"
#include "os/words.h"

/* Makes the folders that are named before the path's last slash. Each that is new is added to
 * `made`, which may be NULL. */
bool folders_make(const char *path, mode_t mode, struct words *made, struct problem *problem);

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
