#include "debuginfo/imports.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

static void visit_section(Elf *elf, Elf_Scn *section, import_visit *visit, void *context)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    GElf_Dyn entry;
    if (!gelf_getshdr(section, &header)) return;
    if (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_DYNAMIC) return;
    Elf_Data *data = elf_getdata(section, NULL);
    for (int i = 0; header.sh_type == SHT_DYNSYM && gelf_getsym(data, i, &symbol); i++) {
        if (symbol.st_shndx != SHN_UNDEF || GELF_ST_BIND(symbol.st_info) == STB_WEAK) continue;
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name) visit(context, name, false);
    }
    for (int i = 0; header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry); i++) {
        if (entry.d_tag != DT_NEEDED) continue;
        const char *name = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
        if (name) visit(context, name, true);
    }
}

void imports_each(const char *path, import_visit *visit, void *context)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        visit_section(elf, section, visit, context);
    elf_end(elf);
    close(file);
}
