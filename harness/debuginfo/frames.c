/* From an address in a file to functions and source lines. */
#include <dlfcn.h>
#include <dwarf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "debuginfo/die.h"
#include "debuginfo/file.h"
#include "debuginfo/shape.h"

/* The function that holds an address, then each call inlined into it that does. */
struct calls {
    Dwarf_Die dies[MAX_DIE_DEPTH];
    size_t count;
};

/* A linker that drops a function leaves its debug info behind, moved to address 0 or 1, where a
 * long one would cover real code. Only in an object file does real code start there. */
static bool covers(const struct debuginfo *info, Dwarf_Die *die, Dwarf_Addr address)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        bool was_dropped = start <= 1 && info->header.e_type != ET_REL;
        if (!was_dropped && start <= address && address < end) return true;
    }
    return false;
}

/* A scope that lacks the address is searched too: a lambda's code lies outside its parent's. */
static bool find_calls(const struct debuginfo *info, Dwarf_Die *scope, Dwarf_Addr address,
                       unsigned depth, struct calls *calls)
{
    if (depth >= MAX_DIE_DEPTH) return false;
    for (Dwarf_Die child = die_first_child(scope); child.addr; child = die_next(child)) {
        int tag = dwarf_tag(&child);
        bool is_call = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_call && covers(info, &child, address)) {
            calls->dies[calls->count++] = child;
            find_calls(info, &child, address, depth + 1, calls);
            return true;
        }
        if (tag != DW_TAG_inlined_subroutine && find_calls(info, &child, address, depth + 1, calls))
            return true;
    }
    return false;
}

/* Asks each unit, since clang writes no .debug_aranges. Lines belong to `unit`, and functions to
 * `contents`, which is another entry where the debug info is split. */
static bool find_unit(const struct debuginfo *info, Dwarf_Addr address, Dwarf_Die *unit,
                      Dwarf_Die *contents)
{
    Dwarf_CU *cursor = NULL;
    uint8_t kind = 0;
    while (dwarf_get_units(info->dwarf, cursor, &cursor, NULL, &kind, unit, contents) == 0) {
        if (!unit->addr || !covers(info, unit, address)) continue;
        if (kind != DW_UT_skeleton || !contents->addr) *contents = *unit;
        return true;
    }
    return false;
}

/* A path that is too long loses its start, which says the least. */
void frame_set_place(struct frame *frame, Dwarf_Die *unit, const char *file, uint64_t line)
{
    if (!file) return;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    char path[PATH_MAX] = "";
    if (*file != '/' && folder && *folder == '/') text_append(path, sizeof path, "%s/", folder);
    text_append(path, sizeof path, "%s", strncmp(file, "./", 2) == 0 && *path ? file + 2 : file);
    size_t length = strlen(path);
    size_t excess = length < sizeof frame->file ? 0 : length - sizeof frame->file + 1;
    text_copy(frame->file, sizeof frame->file, path + excess);
    frame->line = (uint32_t)line;
}

/* clang gives line 0 to an instruction that it made out of several lines. */
static void place_at_address(struct frame *frame, Dwarf_Die *unit, Dwarf_Addr address)
{
    enum { MOST_ROWS_BACK = 8 };
    for (int back = 0; back < MOST_ROWS_BACK && frame->line == 0; back++, address--) {
        Dwarf_Line *row = dwarf_getsrc_die(unit, address);
        int line = 0;
        if (!row || dwarf_lineno(row, &line) != 0 || dwarf_lineaddr(row, &address) != 0) return;
        frame_set_place(frame, unit, dwarf_linesrc(row, NULL, NULL), (uint64_t)line);
        frame->line_is_near = back > 0;
    }
}

static void place_at_call(struct frame *frame, Dwarf_Die *unit, Dwarf_Die *call)
{
    Dwarf_Files *files = NULL;
    uint64_t file = 0;
    uint64_t line = 0;
    if (die_number(call, DW_AT_call_file, &file) && die_number(call, DW_AT_call_line, &line) &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0)
        frame_set_place(frame, unit, dwarf_filesrc(files, file, NULL, NULL), line);
}

/* The C++ runtime is loaded only here, so that simctl neither needs it nor starts slower for it. */
char *debuginfo_demangle(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0) return NULL;
    void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!runtime) return NULL;
    char *(*cxa_demangle)(const char *, char *, size_t *, int *) = NULL;
    void *address = dlsym(runtime, "__cxa_demangle");
    memcpy(&cxa_demangle, &address, sizeof cxa_demangle);
    int status = 0;
    char *name = cxa_demangle ? cxa_demangle(symbol, NULL, NULL, &status) : NULL;
    dlclose(runtime);
    return name;
}

static void name_by_symbol(const struct debuginfo *info, struct frame *frame)
{
    GElf_Off within = 0;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(info->module, frame->offset + info->elf_bias, &within,
                                            &symbol, NULL, NULL, NULL);
    /* The nearest symbol before an address is no name for it. */
    if (!name || within >= symbol.st_size) return;
    char *readable = debuginfo_demangle(name);
    text_copy(frame->function, sizeof frame->function, readable ? readable : name);
    free(readable);
}

size_t debuginfo_frames(struct debuginfo *info, uint64_t address, struct frame *frames,
                        size_t capacity)
{
    if (capacity == 0) return 0;
    struct frame blank = {.offset = address};
    text_copy(blank.module, sizeof blank.module, info->name);
    frames[0] = blank;

    Dwarf_Addr dwarf_address = address + info->elf_bias - info->dwarf_bias;
    Dwarf_Die unit;
    Dwarf_Die contents;
    struct calls calls = {.count = 0};
    if (find_unit(info, dwarf_address, &unit, &contents)) {
        place_at_address(&frames[0], &unit, dwarf_address);
        find_calls(info, &contents, dwarf_address, 0, &calls);
    }
    size_t count = 0;
    for (; count < calls.count && count < capacity; count++) {
        Dwarf_Die *call = &calls.dies[calls.count - 1 - count];
        if (count > 0) {
            frames[count] = blank;
            place_at_call(&frames[count], &unit, call + 1);
        }
        die_qualified_name(call, frames[count].function, sizeof frames[count].function);
        frames[count].shape = function_shape(&unit, &contents, call);
    }
    if (count == 0) count = 1;
    if (!frames[count - 1].function[0]) name_by_symbol(info, &frames[count - 1]);
    return count;
}
