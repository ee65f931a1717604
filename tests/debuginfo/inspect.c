#include "debuginfo/inspect.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "state/path.h"
#include "state/value.h"

struct listing {
    struct layout layout;
    struct buffer sample;
    const char *text;
};

void compile(const char *command)
{
    struct outcome outcome = shell("%s", command);
    cr_assert_eq(outcome.status, 0, "%s: %s", command, outcome.err);
}

static struct buffer read_section(const char *path, const char *name)
{
    struct buffer bytes = {0};
    int file = open(path, O_RDONLY);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    size_t names = 0;
    cr_assert_eq(elf_getshdrstrndx(elf, &names), 0);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        gelf_getshdr(section, &header);
        if (strcmp(elf_strptr(elf, names, header.sh_name), name) == 0)
            buffer_append(&bytes, elf_getdata(section, NULL)->d_buf, header.sh_size);
    }
    elf_end(elf);
    close(file);
    cr_assert_gt(bytes.size, 0, "%s has no section %s", path, name);
    return bytes;
}

static const char *kind_of(const struct field *field)
{
    unsigned bits = field->bit_size ? field->bit_size : field->size * 8;
    switch (field->kind) {
    case FIELD_INT: return format("%c%u", field->is_signed ? 'i' : 'u', bits);
    case FIELD_BOOL: return format("bool%u", bits);
    case FIELD_FLOAT: return format("f%u", bits);
    case FIELD_POINTER: return format("pointer to %u", field->target_size);
    default: return "char";
    }
}

static bool list_scalar(void *context, const struct place *place)
{
    struct listing *listing = context;
    const struct field *field = layout_field(&listing->layout, place->field);
    if (strncmp(place->path, "spacer[", strlen("spacer[")) == 0) return true;
    const char *value = "";
    if (listing->sample.data && field->kind != FIELD_POINTER) {
        const uint8_t *bytes = listing->sample.data + place->offset;
        struct value read = value_read(&listing->layout, field, bytes);
        value = field->kind == FIELD_CHAR ? format(" %c", *bytes) : format(" %s", read.text);
    }
    listing->text = format("%s%s %s%s\n", listing->text, place->path, kind_of(field), value);
    return true;
}

const char *list_fields(const char *path, const char *type_name, const char *sample)
{
    struct listing listing = {.text = ""};
    if (sample) listing.sample = read_section(path, format(".sample.%s", sample));
    struct problem problem = {0};
    struct debuginfo *info = debuginfo_open(path, &problem);
    cr_assert(info, "%s", problem.message);
    bool found = debuginfo_layout(info, type_name, listing.sample.size, &listing.layout, &problem);
    debuginfo_close(info);
    if (!found) {
        buffer_free(&listing.sample);
        return format("refused: %s", problem.message);
    }
    cr_assert_eq(layout_field(&listing.layout, 0)->kind, FIELD_STRUCT);
    path_each_scalar(&listing.layout, &(struct place){0}, list_scalar, &listing);
    layout_free(&listing.layout);
    buffer_free(&listing.sample);
    return listing.text;
}

const char *refusal(const char *path, const char *type_name, size_t size)
{
    struct problem problem = {0};
    struct layout layout;
    struct debuginfo *info = debuginfo_open(path, &problem);
    cr_assert(!info || !debuginfo_layout(info, type_name, size, &layout, &problem),
              "%s was accepted", type_name);
    debuginfo_close(info);
    cr_assert_eq(problem.verdict, VERDICT_UNUSABLE);
    return format("%s", problem.message);
}
