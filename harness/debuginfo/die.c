#include "debuginfo/die.h"

#include <dwarf.h>

#include "base/text.h"

Dwarf_Die die_first_child(Dwarf_Die *die)
{
    Dwarf_Die child;
    return dwarf_child(die, &child) == 0 ? child : (Dwarf_Die){0};
}

Dwarf_Die die_next(Dwarf_Die die)
{
    Dwarf_Die sibling;
    return dwarf_siblingof(&die, &sibling) == 0 ? sibling : (Dwarf_Die){0};
}

bool die_number(Dwarf_Die *die, unsigned name, uint64_t *value)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    if (!dwarf_attr(die, name, &attribute) || dwarf_formudata(&attribute, &number) != 0)
        return false;
    *value = number;
    return true;
}

bool die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    Dwarf_Die found;
    if (!dwarf_attr(die, name, &attribute) || !dwarf_formref_die(&attribute, &found)) return false;
    *target = found;
    return true;
}

const char *die_name(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    Dwarf_Die definition;
    if (!name && die_follow(die, DW_AT_signature, &definition)) name = dwarf_diename(&definition);
    return name ? name : "";
}

const char *die_producer(Dwarf_Die *die)
{
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    if (!dwarf_diecu(die, &unit, NULL, NULL)) return "";
    const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
    return producer ? producer : "";
}

bool die_is_record(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* Entries do not point to their parents, but they are stored in preorder: the way down from the
 * unit is always through the last child that starts at or before the entry. */
static bool find_parent(Dwarf_Die *die, Dwarf_Die *parent)
{
    Dwarf_Off offset = dwarf_dieoffset(die);
    if (!dwarf_diecu(die, parent, NULL, NULL)) return false;
    for (unsigned depth = 0; depth < MAX_DIE_DEPTH; depth++) {
        Dwarf_Die holder = {0};
        for (Dwarf_Die child = die_first_child(parent); child.addr; child = die_next(child)) {
            if (dwarf_dieoffset(&child) == offset) return depth > 0;
            if (dwarf_dieoffset(&child) > offset) break;
            holder = child;
        }
        if (!holder.addr) return false;
        *parent = holder;
    }
    return false;
}

static void append_scopes(Dwarf_Die die, bool with_inline, unsigned depth, char *out,
                          size_t capacity)
{
    bool is_hidden = !with_inline && dwarf_hasattr(&die, DW_AT_export_symbols);
    const char *name = is_hidden ? "" : die_name(&die);
    /* A definition may stand outside the scope that declares it. */
    for (unsigned step = 0; step < MAX_DIE_DEPTH; step++)
        if (!die_follow(&die, DW_AT_abstract_origin, &die) &&
            !die_follow(&die, DW_AT_specification, &die))
            break;
    Dwarf_Die parent;
    if (depth < MAX_DIE_DEPTH && find_parent(&die, &parent)) {
        die_follow(&parent, DW_AT_signature, &parent);
        append_scopes(parent, with_inline, depth + 1, out, capacity);
    }
    if (name[0]) text_append(out, capacity, "%s%s", out[0] ? "::" : "", name);
}

void die_qualified_name(Dwarf_Die *die, char *out, size_t capacity)
{
    out[0] = '\0';
    append_scopes(*die, false, 0, out, capacity);
}

void die_full_name(Dwarf_Die *die, char *out, size_t capacity)
{
    out[0] = '\0';
    append_scopes(*die, true, 0, out, capacity);
}
