#ifndef DEBUGINFO_COVERS_H
#define DEBUGINFO_COVERS_H

#include "debuginfo/debuginfo.h"

/* Is this function known to have been compiled without debug info? A file may have some all the
 * same, from a static library. */
bool debuginfo_leaves_out(struct debuginfo *info, const char *function);

#endif
