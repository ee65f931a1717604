/* What a module needs from the process that loads it, and what it offers. */
#ifndef DEBUGINFO_IMPORTS_H
#define DEBUGINFO_IMPORTS_H

#include <stdbool.h>

typedef void import_visit(void *context, const char *name, bool is_library);

/* Visits the libraries that it names, and the symbols that it must find. A file that is not ELF has
 * none. */
void imports_each(const char *path, import_visit *visit, void *context);

typedef void export_visit(void *context, const char *name);

/* Visits the symbols that it defines and that another file's could replace, but for weak ones. */
void exports_each(const char *path, export_visit *visit, void *context);

#endif
