/* A zip that is cut short has lost its list of files, but each file still has its own header. */
#ifndef INTAKE_ARCHIVE_MEND_H
#define INTAKE_ARCHIVE_MEND_H

#include "intake/archive.h"

/* Writes a whole zip of what is left, the last file as far as it goes. `has_all` tells whether the
 * list was all that was lost. */
bool zip_mend(const char *path, struct output *to, bool *has_all, struct problem *problem);

#endif
