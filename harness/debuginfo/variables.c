/* The symbol table says where variables are, and DWARF what the source calls them. */
#include "debuginfo/variables.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "debuginfo/die.h"
#include "debuginfo/file.h"

struct variables {
    struct variable *items;
    size_t count;
    uint64_t bias; /* from DWARF's addresses to the file's */
};

static int compare_places(const void *first, const void *second)
{
    const struct variable *a = first;
    const struct variable *b = second;
    if (a->is_thread_local != b->is_thread_local) return a->is_thread_local ? 1 : -1;
    return (a->address > b->address) - (a->address < b->address);
}

static bool is_writable(Elf *elf, GElf_Word section)
{
    GElf_Shdr header;
    Elf_Scn *found = section == SHN_UNDEF ? NULL : elf_getscn(elf, section);
    return found && gelf_getshdr(found, &header) && header.sh_flags & SHF_WRITE;
}

static void add_symbols(struct debuginfo *info, struct buffer *variables)
{
    int count = dwfl_module_getsymtab(info->module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        GElf_Word section = 0;
        Elf *elf = NULL;
        const char *name =
            dwfl_module_getsym_info(info->module, i, &symbol, &address, &section, &elf, NULL);
        if (!name || symbol.st_size == 0 || !is_writable(elf, section)) continue;
        int type = GELF_ST_TYPE(symbol.st_info);
        struct variable variable = {.address = symbol.st_value,
                                    .size = symbol.st_size,
                                    .is_thread_local = type == STT_TLS,
                                    .symbol = name};
        if (type == STT_OBJECT || type == STT_TLS)
            buffer_append(variables, &variable, sizeof variable);
    }
}

/* An optimiser may split a variable into pieces, each with a symbol of its own. */
static void name_pieces(const struct variables *variables, Dwarf_Die *die)
{
    Dwarf_Attribute location;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (!dwarf_attr(die, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        uint8_t next = i + 1 < count ? steps[i + 1].atom : 0;
        struct variable key = {.address = steps[i].number,
                               .is_thread_local = next == DW_OP_form_tls_address ||
                                                  next == DW_OP_GNU_push_tls_address};
        bool is_indexed = steps[i].atom == DW_OP_addrx || steps[i].atom == DW_OP_GNU_addr_index;
        Dwarf_Attribute indexed;
        if (is_indexed && (dwarf_getlocation_attr(&location, &steps[i], &indexed) != 0 ||
                           dwarf_formaddr(&indexed, &key.address) != 0))
            continue;
        if (!key.is_thread_local && !is_indexed && steps[i].atom != DW_OP_addr) continue;
        if (!key.is_thread_local) key.address += variables->bias;
        struct variable *variable =
            bsearch(&key, variables->items, variables->count, sizeof key, compare_places);
        /* A pointer that is known to be constant has its target's address as its value. */
        if (!variable || next == DW_OP_stack_value || !*die_name(die)) continue;
        int line = 0;
        dwarf_decl_line(die, &line);
        text_copy(variable->declared.function, sizeof variable->declared.function, die_name(die));
        Dwarf_Die unit;
        if (dwarf_diecu(die, &unit, NULL, NULL))
            frame_set_place(&variable->declared, &unit, dwarf_decl_file(die), (uint64_t)line);
    }
}

static void name_within(const struct variables *variables, Dwarf_Die *scope, unsigned depth)
{
    if (depth >= MAX_DIE_DEPTH) return;
    for (Dwarf_Die child = die_first_child(scope); child.addr; child = die_next(child)) {
        if (dwarf_tag(&child) == DW_TAG_variable)
            name_pieces(variables, &child);
        else
            name_within(variables, &child, depth + 1);
    }
}

static void name_by_dwarf(const struct debuginfo *info, const struct variables *variables)
{
    Dwarf_CU *cursor = NULL;
    Dwarf_Die unit;
    Dwarf_Die split;
    uint8_t kind = 0;
    while (dwarf_get_units(info->dwarf, cursor, &cursor, NULL, &kind, &unit, &split) == 0)
        if (unit.addr)
            name_within(variables, kind == DW_UT_skeleton && split.addr ? &split : &unit, 0);
}

static void name_by_symbol(struct variable *variable)
{
    if (*variable->declared.function) return;
    char *readable = debuginfo_demangle(variable->symbol);
    text_copy(variable->declared.function, sizeof variable->declared.function,
              readable ? readable : variable->symbol);
    free(readable);
}

/* The guard of _Zx is _ZGVx. */
static void name_guard(const struct variables *variables, struct variable *guard)
{
    if (strncmp(guard->symbol, "_ZGV", 4) != 0) return;
    for (size_t i = 0; i < variables->count; i++) {
        const struct variable *owner = &variables->items[i];
        if (strncmp(owner->symbol, "_Z", 2) == 0 &&
            strcmp(owner->symbol + 2, guard->symbol + 4) == 0)
            guard->declared = owner->declared;
    }
}

bool debuginfo_variables(struct debuginfo *info, struct buffer *variables)
{
    struct buffer found = {0};
    add_symbols(info, &found);
    struct variables list = {BUFFER_ITEMS(found, struct variable), 0,
                             info->dwarf_bias - info->elf_bias};
    size_t count = BUFFER_COUNT(found, struct variable);
    if (count > 0) qsort(list.items, count, sizeof *list.items, compare_places);
    /* Aliases count once. */
    for (size_t i = 0; i < count; i++)
        if (list.count == 0 || compare_places(&list.items[i], &list.items[list.count - 1]) != 0)
            list.items[list.count++] = list.items[i];
    if (info->dwarf && list.count > 0) name_by_dwarf(info, &list);
    for (size_t i = 0; i < list.count; i++) name_by_symbol(&list.items[i]);
    for (size_t i = 0; i < list.count; i++) name_guard(&list, &list.items[i]);
    bool ok = !found.failed && (list.count == 0 || buffer_append(variables, list.items,
                                                                 list.count * sizeof *list.items));
    buffer_free(&found);
    return ok;
}
