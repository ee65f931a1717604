#include "debuginfo/elf_kind.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <unistd.h>

struct traits {
    bool is_program, has_loader;
    unsigned machine;
};

/* A program that can lie anywhere has a library's type, and only this flag says otherwise. */
static bool is_marked_as_program(Elf *elf, const GElf_Phdr *dynamic)
{
    GElf_Dyn entry;
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE) return true;
    return false;
}

static struct traits traits_of(const char *path)
{
    struct traits traits = {0};
    GElf_Ehdr header;
    GElf_Phdr segment;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return traits;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    if (elf && gelf_getehdr(elf, &header)) {
        traits.is_program = header.e_type == ET_EXEC;
        traits.machine = header.e_machine;
        for (int i = 0; i < header.e_phnum && gelf_getphdr(elf, i, &segment); i++) {
            if (segment.p_type == PT_INTERP) traits.has_loader = true;
            if (segment.p_type == PT_DYNAMIC && is_marked_as_program(elf, &segment))
                traits.is_program = true;
        }
    }
    elf_end(elf);
    close(file);
    return traits;
}

enum elf_kind elf_kind_of(const char *path)
{
    struct traits traits = traits_of(path);
    if (!traits.is_program) return ELF_OTHER;
    if (traits.machine != traits_of("/proc/self/exe").machine) return ELF_FOREIGN_PROGRAM;
    return traits.has_loader ? ELF_PROGRAM : ELF_STATIC_PROGRAM;
}
