/* What kind of function an entry describes. */
#ifndef DEBUGINFO_SHAPE_H
#define DEBUGINFO_SHAPE_H

#include "debuginfo/debuginfo.h"
#include "debuginfo/die.h"

/* `unit` has the line table, and `contents` the functions. */
struct function_shape function_shape(Dwarf_Die *unit, Dwarf_Die *contents, Dwarf_Die *function);

#endif
