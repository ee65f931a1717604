/* A core's save folder, which goes however the core's process ends. */
#ifndef LIBRETRO_FOLDER_H
#define LIBRETRO_FOLDER_H

#include <limits.h>
#include <sys/types.h>

#include "error.h"

/* Zeroed is none. */
struct save_folder {
    char path[PATH_MAX];
    pid_t sweeper; /* a process that removes it once `line` is closed */
    int line;
};

/* It needs removing on failure too. */
bool save_folder_make(struct save_folder *folder, struct retro_error *error);
void save_folder_remove(struct save_folder *folder);

#endif
