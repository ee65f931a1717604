/* Whether copies of a module in one process each have globals of their own. */
#ifndef DEBUGINFO_COPIES_H
#define DEBUGINFO_COPIES_H

#include <stdbool.h>

/* They would still share C++'s unique symbols, and the libraries that the module needs. The
 * system's own are let pass. Nor will a copy do where the debug info lies beside the original. */
bool module_copies_are_apart(const char *path);

#endif
