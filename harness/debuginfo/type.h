/* What a type really is, and how large. Each function here needs the catalog built. */
#ifndef DEBUGINFO_TYPE_H
#define DEBUGINFO_TYPE_H

#include "debuginfo/file.h"

/* Finds the type that debuginfo_layout is asked for, resolved, and builds the catalog first. */
bool type_find(struct debuginfo *info, const char *name, size_t size, Dwarf_Die *type,
               struct problem *problem);

/* Goes through typedefs, qualifiers and declarations to the definition. */
bool type_resolve(const struct debuginfo *info, Dwarf_Die *type, struct problem *problem);

/* As sizeof gives it. A size too large to hold comes back as UINT64_MAX. */
bool type_size(const struct debuginfo *info, Dwarf_Die type, uint64_t *size,
               struct problem *problem);

/* The elements in one dimension of an array: 0 for a flexible one. */
bool type_dimension(Dwarf_Die *subrange, uint64_t *count, struct problem *problem);

/* The type of a member, an element or a pointer's target, not yet resolved. */
bool type_of(Dwarf_Die *die, Dwarf_Die *type, struct problem *problem);

uint8_t type_address_size(Dwarf_Die *die);
bool type_points_to_method(const struct debuginfo *info, Dwarf_Die *member_pointer);

static inline uint64_t saturating_product(uint64_t a, uint64_t b)
{
    return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

#define FAIL_DAMAGED(problem) \
    FAIL(problem, VERDICT_UNUSABLE, "the debug info is damaged, or in a form that is not supported")

#endif
