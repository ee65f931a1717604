/* Gets at a recording however it comes: as a file, a URL or standard input ("-"), and bare or in a
 * .gz or .zip. ARCHIVE#NAME picks one of several in a zip. */
#ifndef INTAKE_DELIVERY_H
#define INTAKE_DELIVERY_H

#include <stdio.h>

#include "os/output.h"

/* The bare recording's bytes. Returns NULL on failure, with a message that names the file. */
FILE *delivery_open(const char *path, struct problem *problem);

/* For messages. */
const char *delivery_name(const char *path);

/* Can it be opened again at no cost? */
bool delivery_is_bare_file(const char *path);

/* Downloads a URL, or drains a pipe, into a scratch file, and opens no archive. That is left
 * closed for a regular file, which needs no copy. It needs closing on failure too. */
bool delivery_fetch(const char *path, struct output *copy, struct problem *problem);

/* Splits ARCHIVE#NAME, unless a file has that very name. Returns NAME, or NULL. */
const char *delivery_split(const char *path, char archive[PATH_MAX]);

/* Copies the rest of a file. */
bool copy_stream(FILE *from, struct sink to, struct problem *problem);

#endif
