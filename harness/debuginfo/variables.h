/* A file's globals, statics and thread-locals. */
#ifndef DEBUGINFO_VARIABLES_H
#define DEBUGINFO_VARIABLES_H

#include "debuginfo/debuginfo.h"

struct variable {
    uint64_t address; /* the file's own virtual address, or an offset in its thread-local block */
    uint64_t size;
    bool is_thread_local;
    const char *symbol; /* valid while the file is open */
    /* Its `function` is the variable's name. The flag that guards a C++ static has that static's.
     */
    struct frame declared;
};

/* Appends a struct variable for each that can be written, thread-locals last, and otherwise in
 * order of address. A stripped file has few or none. Fails only for lack of memory. */
bool debuginfo_variables(struct debuginfo *info, struct buffer *variables);

#endif
