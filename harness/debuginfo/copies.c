#include "debuginfo/copies.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

static bool is_system_library(const char *name)
{
    static const char *const stems[] = {"libc.",    "libm.",       "libgcc_s.", "libstdc++.",
                                        "ld-linux", "libpthread.", "libdl.",    "librt."};
    for (size_t i = 0; name && i < sizeof stems / sizeof *stems; i++)
        if (strncmp(name, stems[i], strlen(stems[i])) == 0) return true;
    return false;
}

static bool section_leaks(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Dyn need;
    GElf_Sym symbol;
    size_t names = 0;
    if (!gelf_getshdr(section, &header) || elf_getshdrstrndx(elf, &names) != 0) return true;
    const char *name = elf_strptr(elf, names, header.sh_name);
    if (name && strncmp(name, ".gnu_debug", strlen(".gnu_debug")) == 0) return true;
    if (header.sh_type != SHT_DYNAMIC && header.sh_type != SHT_DYNSYM) return false;
    Elf_Data *data = elf_getdata(section, NULL);
    for (int i = 0; header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &need); i++)
        if (need.d_tag == DT_NEEDED &&
            !is_system_library(elf_strptr(elf, header.sh_link, need.d_un.d_val)))
            return true;
    for (int i = 0; header.sh_type == SHT_DYNSYM && gelf_getsym(data, i, &symbol); i++)
        if (GELF_ST_BIND(symbol.st_info) == STB_GNU_UNIQUE) return true;
    return false;
}

bool module_copies_are_apart(const char *path)
{
    elf_version(EV_CURRENT);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    Elf *elf = file >= 0 ? elf_begin(file, ELF_C_READ_MMAP, NULL) : NULL;
    Elf_Scn *section = elf ? elf_nextscn(elf, NULL) : NULL;
    bool apart = section != NULL;
    for (; apart && section; section = elf_nextscn(elf, section))
        apart = !section_leaks(elf, section);
    elf_end(elf);
    if (file >= 0) close(file);
    return apart;
}
