/* Which kind of field holds a number. */
#ifndef DEBUGINFO_SCALAR_H
#define DEBUGINFO_SCALAR_H

#include "debuginfo/file.h"

/* For a resolved base type or enum of `size` bytes, or for one half of a complex number: sets the
 * field's kind, sign and size. Returns false for a number that no field can hold. */
bool scalar_classify(const struct debuginfo *info, Dwarf_Die *type, uint32_t size,
                     struct field *field);

/* As scalar_classify, for a bit-field, whose size it leaves alone. */
bool scalar_classify_bits(const struct debuginfo *info, Dwarf_Die *type, struct field *field);

bool scalar_is_complex(Dwarf_Die *type);

/* Gives the layout's last field the enum's names. Other types have none. */
bool scalar_add_enumerators(Dwarf_Die *type, struct layout *layout, struct problem *problem);

#endif
