/* Work that is kept between runs, under $XDG_CACHE_HOME/simctl or ~/.cache/simctl. */
#ifndef OS_CACHE_H
#define OS_CACHE_H

#include <limits.h>

#include "base/problem.h"

/* Makes the cache's folder for one kind of work, and gives its absolute path with no links in it.
 */
bool cache_folder(const char *kind, char path[PATH_MAX], struct problem *problem);

/* Removes a file, or a folder with all that is in it. It follows no links. */
void cache_remove(const char *path);

#endif
