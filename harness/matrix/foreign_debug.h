/* Debug info from Windows and wasm programs. It is DWARF there too, but libdw reads only ELF. */
#ifndef MATRIX_FOREIGN_DEBUG_H
#define MATRIX_FOREIGN_DEBUG_H

#include "debuginfo/debuginfo.h"

/* Opens an ELF, PE or wasm program; for the last two it writes PROGRAM.elf. A file of any other
 * kind opens as one with no debug info. Returns NULL on failure. */
struct debuginfo *foreign_debug_open(const char *program, struct problem *problem);

#endif
