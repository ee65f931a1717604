#include "matrix/foreign_debug.h"

#include <elf.h>
#include <string.h>

#include "base/bytes.h"
#include "os/files.h"

enum { MAX_SECTIONS = 32 };

struct section {
    struct cursor name, bytes;
};

struct sections {
    struct section items[MAX_SECTIONS];
    size_t count;
    uint16_t machine; /* as ELF numbers it; it tells what a long double is */
};

static void offer(struct sections *sections, struct cursor name, struct cursor bytes)
{
    static const char prefix[] = ".debug_";
    if (name.at && bytes.at && sections->count < MAX_SECTIONS && name.left > strlen(prefix) &&
        memcmp(name.at, prefix, strlen(prefix)) == 0)
        sections->items[sections->count++] = (struct section){name, bytes};
}

static struct cursor take_part(struct cursor *cursor, size_t size)
{
    const uint8_t *start = cursor_take(cursor, size);
    return (struct cursor){start, start ? size : 0, !start};
}

static struct cursor from_offset(struct cursor file, uint64_t offset)
{
    cursor_take(&file, offset);
    return file;
}

/* A part whose size comes first, in LEB128. */
static struct cursor take_sized(struct cursor *cursor)
{
    size_t size = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        size |= (size_t)(byte & 0x7f) << shift;
        if (byte < 0x80) break;
    }
    return take_part(cursor, size);
}

static void read_wasm(struct cursor file, struct sections *sections)
{
    enum { HEADER_SIZE = 8, CUSTOM_SECTION = 0 };
    cursor_take(&file, HEADER_SIZE);
    while (file.left > 0 && !file.overrun) {
        uint8_t kind = cursor_u8(&file);
        struct cursor body = take_sized(&file);
        if (kind != CUSTOM_SECTION) continue;
        struct cursor name = take_sized(&body);
        offer(sections, name, body);
    }
}

/* A name of over eight bytes is written "/OFFSET", into the string table. */
static struct cursor long_name(struct cursor field, struct cursor strings)
{
    uint64_t offset = 0;
    if (cursor_u8(&field) != '/') return (struct cursor){0};
    for (uint8_t digit = 0; (digit = cursor_u8(&field)) >= '0';) offset = offset * 10 + digit - '0';
    struct cursor name = from_offset(strings, offset);
    return take_part(&name, name.overrun ? 0 : strnlen((const char *)name.at, name.left));
}

static void read_pe(struct cursor file, struct sections *sections)
{
    enum { HEADER_POINTER = 0x3c, SYMBOL_SIZE = 18, ENTRY_SIZE = 40, I386 = 0x14c, AMD64 = 0x8664 };
    struct cursor pointer = from_offset(file, HEADER_POINTER);
    struct cursor header = from_offset(file, (uint64_t)cursor_u32(&pointer) + strlen("PE00"));
    uint32_t machine_and_count = cursor_u32(&header);
    uint16_t machine = (uint16_t)machine_and_count;
    cursor_u32(&header); /* the time */
    uint64_t symbols = cursor_u32(&header);
    struct cursor strings =
        from_offset(file, symbols + (uint64_t)cursor_u32(&header) * SYMBOL_SIZE);
    cursor_take(&header, (uint16_t)cursor_u32(&header)); /* the optional header */
    if (machine == I386 || machine == AMD64) sections->machine = EM_X86_64;
    for (uint32_t i = 0; i < machine_and_count >> 16 && !header.overrun; i++) {
        struct cursor entry = take_part(&header, ENTRY_SIZE);
        struct cursor name = long_name(take_part(&entry, 8), strings);
        uint32_t size = cursor_u32(&entry);
        cursor_u64(&entry); /* its address, and its size with padding */
        struct cursor bytes = from_offset(file, cursor_u32(&entry));
        offer(sections, name, take_part(&bytes, size));
    }
}

static Elf64_Shdr add_section(struct buffer *file, struct buffer *names, struct section section)
{
    Elf64_Shdr header = {.sh_name = (Elf64_Word)names->size,
                         .sh_type = SHT_PROGBITS,
                         .sh_offset = file->size,
                         .sh_size = section.bytes.left,
                         .sh_addralign = 1};
    buffer_append(names, section.name.at, section.name.left);
    buffer_put_u8(names, 0);
    buffer_append(file, section.bytes.at, section.bytes.left);
    return header;
}

/* Both formats are little-endian, as every machine is that simctl itself runs on. */
static bool write_elf(const struct sections *sections, const char *path, struct problem *problem)
{
    Elf64_Shdr headers[MAX_SECTIONS + 2] = {0};
    Elf64_Phdr segment = {.p_type = PT_LOAD, .p_memsz = UINT32_MAX, .p_align = 1};
    struct buffer file = {0};
    struct buffer names = {0};
    buffer_append_zeros(&file, sizeof(Elf64_Ehdr));
    buffer_append(&file, &segment, sizeof segment);
    buffer_put_u8(&names, 0);
    Elf64_Half count = 1;
    for (size_t i = 0; i < sections->count; i++)
        headers[count++] = add_section(&file, &names, sections->items[i]);
    headers[count++] =
        (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = file.size, .sh_size = names.size};
    buffer_append(&file, names.data, names.size);
    buffer_append_zeros(&file, 8 - file.size % 8);
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = sections->machine,
        .e_version = EV_CURRENT,
        .e_phoff = sizeof header,
        .e_shoff = file.size,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof segment,
        .e_phnum = 1,
        .e_shentsize = sizeof *headers,
        .e_shnum = count,
        .e_shstrndx = (Elf64_Half)(count - 1)};
    buffer_append(&file, headers, count * sizeof *headers);
    bool written = !(file.failed || names.failed) || FAIL_MEMORY(problem);
    written =
        written && file_write(path, memcpy(file.data, &header, sizeof header), file.size, problem);
    buffer_free(&file);
    buffer_free(&names);
    return written;
}

static bool has_magic(struct cursor file, const char *magic, size_t size)
{
    return file.left >= size && memcmp(file.at, magic, size) == 0;
}

struct debuginfo *foreign_debug_open(const char *program, struct problem *problem)
{
    struct mapping mapping;
    if (!mapping_open(&mapping, program, problem)) return NULL;
    struct cursor file = {mapping.data, mapping.size, false};
    struct sections sections = {0};
    if (has_magic(file, "MZ", 2)) read_pe(file, &sections);
    if (has_magic(file, "\0asm", 4)) read_wasm(file, &sections);
    bool is_elf = has_magic(file, ELFMAG, SELFMAG);
    struct file_path elf = path_format("%s%s", program, is_elf ? "" : ".elf");
    bool is_ready = is_elf || write_elf(&sections, elf.text, problem);
    mapping_close(&mapping);
    return is_ready ? debuginfo_open(elf.text, problem) : NULL;
}
