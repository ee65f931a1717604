/* Opens an ELF file, and the separate debug file that it may name. */
#include <dwarf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/text.h"
#include "debuginfo/catalog.h"
#include "debuginfo/die.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

/* Never waits, as opening a pipe would. */
static int open_regular(const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return -1;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode)) return file;
    close(file);
    errno = ENOEXEC;
    return -1;
}

static bool has_checksum(int file, GElf_Word expected)
{
    unsigned char block[16384];
    uLong checksum = 0;
    ssize_t size = 0;
    for (off_t at = 0; (size = pread(file, block, sizeof block, at)) > 0; at += size)
        checksum = crc32(checksum, block, (uInt)size);
    return size == 0 && checksum == expected;
}

/* The checksum keeps out a debug file that is left over from another build. */
static int open_by_link(const char *owner, const char *link, GElf_Word checksum, char *path)
{
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", "/.debug"}, {SYSTEM_DEBUG_FOLDER, ""}};
    int folder_length = (int)(strrchr(owner, '/') - owner);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        snprintf(path, PATH_MAX, "%s%.*s%s/%s", places[i].before, folder_length, owner,
                 places[i].after, link);
        int file = open_regular(path);
        if (file < 0) continue;
        if (has_checksum(file, checksum)) return file;
        close(file);
    }
    return -1;
}

static int open_by_build_id(Dwfl_Module *module, char *path)
{
    const unsigned char *id = NULL;
    GElf_Addr address = 0;
    int size = dwfl_module_build_id(module, &id, &address);
    if (size < 2) return -1;
    snprintf(path, PATH_MAX, SYSTEM_DEBUG_FOLDER "/.build-id/%02x/", id[0]);
    for (int i = 1; i < size; i++) text_append(path, PATH_MAX, "%02x", id[i]);
    text_append(path, PATH_MAX, ".debug");
    return open_regular(path);
}

/* In place of libdwfl's standard search, which goes on to ask debuginfod servers. */
static int find_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                           const char *owner, const char *link, GElf_Word checksum, char **found)
{
    (void)name, (void)base, (void)owner;
    const struct debuginfo *info = *user;
    /* A call after the DWARF is loaded asks for dwz's shared file, which libdw finds by itself. */
    Dwarf_Addr bias = (Dwarf_Addr)-1;
    dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
    if (bias != (Dwarf_Addr)-1) return -1;

    char path[PATH_MAX];
    int file = link ? open_by_link(info->path, link, checksum, path) : -1;
    if (file < 0) file = open_by_build_id(module, path);
    if (file >= 0) *found = text_clone(path);
    return file;
}

static bool load(struct debuginfo *info, const char *path, struct problem *problem)
{
    /* libdwfl, unlike plain libdw, applies an object file's relocations. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file,
                                             .section_address = dwfl_offline_section_address};
    info->session = dwfl_begin(&callbacks);
    if (!info->session) return FAIL_MEMORY(problem);
    info->path = realpath(path, NULL);
    /* A file in memory has no name but its descriptor's. */
    if (!info->path && *path == '/') info->path = text_clone(path);
    int file = info->path ? open_regular(info->path) : -1;
    if (file < 0 && errno != ENOEXEC)
        return FAIL(problem, VERDICT_UNUSABLE, "cannot read %s: %s", path, strerror(errno));
    if (file < 0) return FAIL(problem, VERDICT_UNUSABLE, "%s is not an ELF file", path);
    text_copy(info->name, sizeof info->name, strrchr(info->path, '/') + 1);

    info->module = dwfl_report_elf(info->session, info->name, info->path, file, 0, true);
    if (!info->module) {
        close(file);
        return FAIL(problem, VERDICT_UNUSABLE, "%s is not an ELF file, or is damaged", path);
    }
    dwfl_report_end(info->session, NULL, NULL);
    void **user = NULL;
    dwfl_module_info(info->module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
    *user = info;

    info->dwarf = dwfl_module_getdwarf(info->module, &info->dwarf_bias);
    info->elf = dwfl_module_getelf(info->module, &info->elf_bias);
    if (!info->elf || !gelf_getehdr(info->elf, &info->header))
        return FAIL(problem, VERDICT_UNUSABLE, "cannot read %s: %s", path, dwfl_errmsg(-1));
    /* libdw also opens a file that has only line or frame tables. */
    Dwarf_CU *unit = NULL;
    if (info->dwarf && dwarf_get_units(info->dwarf, NULL, &unit, NULL, NULL, NULL, NULL) > 0)
        info->dwarf = NULL;
    return true;
}

struct debuginfo *debuginfo_open(const char *path, struct problem *problem)
{
    struct debuginfo *info = calloc(1, sizeof *info);
    if (!info) {
        (void)FAIL_MEMORY(problem);
        return NULL;
    }
    if (load(info, path, problem)) return info;
    debuginfo_close(info);
    return NULL;
}

void debuginfo_close(struct debuginfo *info)
{
    if (!info) return;
    dwfl_end(info->session);
    buffer_free(&info->catalog.entries);
    free(info->path);
    free(info);
}

bool debuginfo_has_dwarf(const struct debuginfo *info)
{
    return info->dwarf != NULL;
}

/* Each tool adds a string to .comment. The start-up files' gcc is there in a clang build too. */
static const char *compiler_in_comment(Elf *elf)
{
    size_t names = 0;
    const char *compiler = "";
    if (elf_getshdrstrndx(elf, &names) != 0) return compiler;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header)) continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        Elf_Data *data = name && strcmp(name, ".comment") == 0 ? elf_getdata(section, NULL) : NULL;
        if (!data || !data->d_buf) continue;
        const char *text = data->d_buf;
        const char *end = text + data->d_size;
        for (; text < end && memchr(text, 0, (size_t)(end - text)); text += strlen(text) + 1)
            if (strstr(text, "clang") || (!compiler[0] && strstr(text, "GCC"))) compiler = text;
    }
    return compiler;
}

const char *debuginfo_compiler(struct debuginfo *info)
{
    if (info->dwarf && catalog_build(info) && info->catalog.game_unit.addr)
        return die_producer(&info->catalog.game_unit);
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    Dwarf_Die split;
    uint8_t kind = 0;
    while (dwarf_get_units(info->dwarf, unit, &unit, NULL, &kind, &root, &split) == 0) {
        const char *producer = die_producer(kind == DW_UT_skeleton && split.addr ? &split : &root);
        bool is_compiler = !strstr(producer, "GNU AS") && !strstr(producer, "GNU GIMPLE");
        if (producer[0] && is_compiler) return producer;
    }
    return compiler_in_comment(info->elf);
}
