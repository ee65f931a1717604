/* An open ELF file, as the parts of this folder share it. */
#ifndef DEBUGINFO_FILE_H
#define DEBUGINFO_FILE_H

#include <elfutils/libdwfl.h>

#include "debuginfo/debuginfo.h"

/* Every named type in the file. catalog.c fills it on first use. */
struct catalog {
    struct buffer entries;
    bool built;
    Dwarf_Die game_unit;     /* the unit that defines simctl_sim; its addr is NULL if none does */
    const char *missing_dwo; /* a file of split debug info that was not found, or NULL */
};

struct debuginfo {
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    Dwarf *dwarf; /* NULL without debug info */
    /* What libdwfl adds to the addresses of each. */
    Dwarf_Addr elf_bias, dwarf_bias;
    GElf_Ehdr header;
    char *path; /* absolute, with links followed */
    char name[64];
    struct catalog catalog;
};

/* A C++ symbol as it is written in source, on the heap; NULL for any other. */
char *debuginfo_demangle(const char *symbol);

/* Does nothing if `file` is NULL. */
void frame_set_place(struct frame *frame, Dwarf_Die *unit, const char *file, uint64_t line);

#endif
