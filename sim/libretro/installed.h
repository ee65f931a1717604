/* The cores that this machine has. */
#ifndef LIBRETRO_INSTALLED_H
#define LIBRETRO_INSTALLED_H

#include <limits.h>

#include "error.h"

/* Finds a core by the name that it gives itself, or else by its file's. The name is only ever
 * compared with what the folders list. */
bool installed_core_find(const char *name, char path[PATH_MAX], struct retro_error *error);

/* Visits each core's file, with the name that the file has. None of their code is run. */
void installed_cores_each(void (*visit)(void *context, const char *name, const char *path),
                          void *context);

#endif
