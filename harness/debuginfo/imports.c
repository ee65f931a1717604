#include "debuginfo/imports.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* One of the two is set. */
struct visitors {
    import_visit *import;
    export_visit *export;
    void *context;
};

static void visit_section(Elf *elf, Elf_Scn *section, const struct visitors *visit)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    GElf_Dyn entry;
    if (!gelf_getshdr(section, &header)) return;
    if (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_DYNAMIC) return;
    Elf_Data *data = elf_getdata(section, NULL);
    for (int i = 0; header.sh_type == SHT_DYNSYM && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (!name || GELF_ST_BIND(symbol.st_info) == STB_WEAK) continue;
        if (visit->import && symbol.st_shndx == SHN_UNDEF)
            visit->import(visit->context, name, false);
        if (visit->export && symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
            GELF_ST_BIND(symbol.st_info) == STB_GLOBAL &&
            GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT)
            visit->export(visit->context, name);
    }
    for (int i = 0; header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry); i++) {
        if (entry.d_tag != DT_NEEDED) continue;
        const char *name = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
        if (name && visit->import) visit->import(visit->context, name, true);
    }
}

static void visit_file(const char *path, const struct visitors *visit)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        visit_section(elf, section, visit);
    elf_end(elf);
    close(file);
}

void imports_each(const char *path, import_visit *visit, void *context)
{
    visit_file(path, &(struct visitors){.import = visit, .context = context});
}

void exports_each(const char *path, export_visit *visit, void *context)
{
    visit_file(path, &(struct visitors){.export = visit, .context = context});
}
