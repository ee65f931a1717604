/* Tells a program from a shared library. */
#ifndef DEBUGINFO_ELF_KIND_H
#define DEBUGINFO_ELF_KIND_H

enum elf_kind {
    ELF_OTHER, /* a library, an object, or no ELF file at all */
    ELF_PROGRAM,
    ELF_STATIC_PROGRAM,
    ELF_FOREIGN_PROGRAM /* for another processor than this one */
};

enum elf_kind elf_kind_of(const char *path);

#endif
