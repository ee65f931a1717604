/* Compiles sources, and puts what the debug info says of them into words. */
#ifndef DEBUGINFO_INSPECT_H
#define DEBUGINFO_INSPECT_H

#include "debuginfo/debuginfo.h"
#include "support/support.h"

/* Runs a command, which must succeed. */
void compile(const char *command);

/* One line for each scalar of a type, as "path kind value". The values are read from the file's
 * section .sample.SAMPLE, whose size is the type's; with no sample they are left out. An array
 * named "spacer" is skipped. */
const char *list_fields(const char *path, const char *type_name, const char *sample);

/* The message with which a layout is refused. */
const char *refusal(const char *path, const char *type_name, size_t size);

#endif
