#include "debuginfo/covers.h"

#include <string.h>

#include "debuginfo/file.h"

bool debuginfo_leaves_out(struct debuginfo *info, const char *function)
{
    if (!info->dwarf) return true;
    int count = dwfl_module_getsymtab(info->module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name =
            dwfl_module_getsym_info(info->module, i, &symbol, &address, NULL, NULL, NULL);
        if (!name || symbol.st_shndx == SHN_UNDEF || strcmp(name, function) != 0) continue;
        struct frame frame;
        debuginfo_frames(info, address - info->elf_bias, &frame, 1);
        return frame.line == 0;
    }
    return false;
}
