#include "debuginfo/type.h"

#include <dwarf.h>
#include <string.h>

#include "debuginfo/catalog.h"
#include "debuginfo/die.h"

bool type_of(Dwarf_Die *die, Dwarf_Die *type, struct problem *problem)
{
    return die_follow(die, DW_AT_type, type) || FAIL_DAMAGED(problem);
}

static bool is_alias(int tag)
{
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type ||
           tag == DW_TAG_immutable_type || tag == DW_TAG_template_alias;
}

static bool fail_undefined(const struct debuginfo *info, Dwarf_Die *type, struct problem *problem)
{
    char name[256];
    die_qualified_name(type, name, sizeof name);
    if (info->catalog.missing_dwo)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "the debug info only declares \"%s\", and its part in %s is missing or stale",
                    name, info->catalog.missing_dwo);
    const char *producer = die_producer(type);
    const char *flags = "-fstandalone-debug (clang) or -femit-class-debug-always (g++)";
    if (strstr(producer, "clang")) flags = "-fstandalone-debug";
    if (strstr(producer, "GNU C")) flags = "-fno-eliminate-unused-debug-types";
    if (strstr(producer, "GNU C++")) flags = "-femit-class-debug-always";
    return FAIL(problem, VERDICT_UNUSABLE,
                "the debug info declares \"%s\" but never defines it; build all of the game "
                "with -g %s",
                name, flags);
}

bool type_resolve(const struct debuginfo *info, Dwarf_Die *type, struct problem *problem)
{
    for (unsigned step = 0; step < MAX_DIE_DEPTH; step++) {
        int tag = dwarf_tag(type);
        if (dwarf_hasattr(type, DW_AT_signature)) {
            if (!die_follow(type, DW_AT_signature, type)) break;
        } else if (is_alias(tag)) {
            if (!die_follow(type, DW_AT_type, type)) break;
        } else if (!dwarf_hasattr(type, DW_AT_declaration) || catalog_define(info, type)) {
            return true;
        } else {
            /* "enum class mode : int;" says all that is needed but the names. */
            bool is_sized = tag == DW_TAG_enumeration_type && dwarf_bytesize(type) > 0;
            return is_sized || fail_undefined(info, type, problem);
        }
    }
    return FAIL_DAMAGED(problem);
}

bool type_dimension(Dwarf_Die *subrange, uint64_t *count, struct problem *problem)
{
    uint64_t lower = 0;
    uint64_t upper = 0;
    *count = 0;
    if (die_number(subrange, DW_AT_count, count)) {
        if (*count == UINT64_MAX) *count = 0;
    } else if (die_number(subrange, DW_AT_upper_bound, &upper)) {
        die_number(subrange, DW_AT_lower_bound, &lower);
        /* g++ gives an empty array the upper bound -1, as wide as an address. */
        bool is_empty = upper == UINT32_MAX && type_address_size(subrange) == 4;
        *count = is_empty ? 0 : upper - lower + 1;
    } else if (dwarf_hasattr(subrange, DW_AT_count) || dwarf_hasattr(subrange, DW_AT_upper_bound)) {
        return FAIL(problem, VERDICT_UNUSABLE, "an array's length is not a constant");
    }
    return true;
}

uint8_t type_address_size(Dwarf_Die *die)
{
    Dwarf_Die unit;
    uint8_t size = 0;
    dwarf_diecu(die, &unit, &size, NULL);
    return size;
}

bool type_points_to_method(const struct debuginfo *info, Dwarf_Die *member_pointer)
{
    struct problem ignored;
    Dwarf_Die target;
    return die_follow(member_pointer, DW_AT_type, &target) &&
           type_resolve(info, &target, &ignored) && dwarf_tag(&target) == DW_TAG_subroutine_type;
}

/* clang pads a small _Atomic type to a power of two, and its debug info does not say so. */
static bool is_padded_atomic(Dwarf_Die type)
{
    for (unsigned step = 0; step < MAX_DIE_DEPTH && is_alias(dwarf_tag(&type)); step++) {
        if (dwarf_tag(&type) == DW_TAG_atomic_type) return strstr(die_producer(&type), "clang");
        if (!die_follow(&type, DW_AT_type, &type)) break;
    }
    return false;
}

/* For a resolved type that states no size, and is not an array. */
static bool implied_size(const struct debuginfo *info, Dwarf_Die *type, uint64_t *size)
{
    *size = type_address_size(type);
    switch (dwarf_tag(type)) {
    case DW_TAG_ptr_to_member_type:
        if (type_points_to_method(info, type)) *size *= 2;
        return true;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_unspecified_type: return true;
    default: return false;
    }
}

bool type_size(const struct debuginfo *info, Dwarf_Die type, uint64_t *size,
               struct problem *problem)
{
    uint64_t elements = 1;
    for (unsigned depth = 0; depth < MAX_DIE_DEPTH; depth++) {
        bool is_padded = is_padded_atomic(type);
        if (!type_resolve(info, &type, problem)) return false;
        if (die_number(&type, DW_AT_byte_size, size) || implied_size(info, &type, size)) {
            uint64_t widest_atomic = 2 * (uint64_t)type_address_size(&type);
            while (is_padded && *size < widest_atomic && (*size & (*size - 1)) != 0) ++*size;
            *size = saturating_product(*size, elements);
            return true;
        }
        if (dwarf_tag(&type) != DW_TAG_array_type) break;
        for (Dwarf_Die subrange = die_first_child(&type); subrange.addr;
             subrange = die_next(subrange)) {
            uint64_t count = 0;
            if (!type_dimension(&subrange, &count, problem)) return false;
            elements = saturating_product(elements, count);
        }
        if (!type_of(&type, &type, problem)) return false;
    }
    return FAIL_DAMAGED(problem);
}
