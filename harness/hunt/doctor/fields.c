#include <string.h>

#include "base/text.h"
#include "hunt/doctor/parts.h"
#include "state/described.h"
#include "state/flat.h"

struct listing {
    struct diagnosis *diagnosis;
    const struct layout *layout;
    const struct flat *flat; /* NULL for an input */
    const struct result *result;
};

static void add(struct diagnosis *diagnosis, enum field_role role, const char *path,
                const char *type)
{
    struct understood_field field = {.role = role};
    text_copy(field.path, sizeof field.path, path);
    text_copy(field.type, sizeof field.type, type);
    buffer_append(&diagnosis->fields, &field, sizeof field);
}

/* A run lists under `skipped` each pointer that has led outside the state. */
static enum field_role role_of_pointer(const struct result *result, const char *path)
{
    for (uint32_t i = 0; i < result->skip_count; i++)
        if (strcmp(result->skipped[i].what, path) == 0) return ROLE_POINTER_OUTSIDE;
    bool saw_all = result->ticks > 0 && result->skip_total == result->skip_count;
    return saw_all ? ROLE_POINTER_INSIDE : ROLE_POINTER_UNKNOWN;
}

static void list_scalar(const struct listing *listing, uint32_t index, bool in_union)
{
    const struct field *field = layout_field(listing->layout, index);
    struct place place = place_of(listing->layout, index, PLACE_ANYWHERE);
    enum field_role role = listing->flat ? ROLE_HASHED : ROLE_INPUT;
    char type[16] = "";
    if (field->kind == FIELD_POINTER) {
        if (strncmp(layout_name(listing->layout, field->name), "_vptr", strlen("_vptr")) == 0)
            return;
        /* In a union its address is hashed, which the run has a note on. */
        if (listing->flat && !in_union) role = role_of_pointer(listing->result, place.path);
        text_copy(type, sizeof type, "pointer");
    } else if (field->kind == FIELD_BOOL || field->kind == FIELD_CHAR) {
        text_copy(type, sizeof type, field->kind == FIELD_BOOL ? "bool" : "char");
    } else if (field->enumerator_count > 0) {
        text_copy(type, sizeof type, "enum");
    } else {
        const char *letter = field->kind == FIELD_FLOAT ? "f" : field->is_signed ? "i" : "u";
        text_append(type, sizeof type, "%s%u", letter,
                    field->bit_size ? field->bit_size : 8 * field->size);
    }
    add(listing->diagnosis, role, place.path, type);
}

static void list_field(const struct listing *listing, uint32_t index, bool in_union)
{
    const struct field *field = layout_field(listing->layout, index);
    if (listing->flat && !listing->flat->hashed[index]) return;
    if (field_is_scalar(field)) list_scalar(listing, index, in_union);
    FOR_EACH_MEMBER (member, listing->layout, index)
        list_field(listing, member, in_union || field->kind == FIELD_UNION);
}

static void list_struct(struct diagnosis *diagnosis, const struct result *result)
{
    const struct header *header = &diagnosis->header;
    struct flat flat;
    struct problem told; /* by the run */
    if (!flat_init(&flat, &header->state_layout, header_text(header, TEXT_IGNORE), &told)) return;
    list_field(&(struct listing){diagnosis, &header->state_layout, &flat, result}, 0, false);
    flat_free(&flat);
}

static void list_described(struct diagnosis *diagnosis, struct recording *recording)
{
    static const char *const types[] = {"u8",  "u16", "u32", "u64", "i8",  "i16",
                                        "i32", "i64", "f32", "f64", "text"};
    struct described *paths = described_new(true, "");
    struct problem told;
    const struct entry *entry = NULL;
    while (paths && (entry = recording_next(recording, &told)) && entry->kind != ENTRY_END) {
        if (entry->kind != ENTRY_PATH) continue;
        const struct column *column =
            described_expect(paths, entry->parent, entry->type, entry->text, entry->tick, &told);
        if (!column || column->type > SIMCTL_TEXT) continue;
        char path[PATH_SIZE];
        column_path(column, path, sizeof path);
        add(diagnosis, ROLE_HASHED, path, types[column->type]);
    }
    if (paths)
        described_free(paths);
    else
        diagnosis->fields.failed = true;
}

void diagnose_fields(struct diagnosis *diagnosis, const char *recording,
                     const struct result *result)
{
    const struct header *header = &diagnosis->header;
    struct recording file;
    struct problem told;
    if (!recording_open(&file, recording, &told)) return;
    diagnosis->has_header = header_copy(&diagnosis->header, file.header);
    if (!diagnosis->has_header) diagnosis->fields.failed = true;
    if (diagnosis->has_header && header->form == FORM_FLAT) list_struct(diagnosis, result);
    if (header->form == FORM_DESCRIBED) list_described(diagnosis, &file);
    recording_close(&file);

    char pattern[PATH_SIZE];
    const char *ignore = header_text(header, TEXT_IGNORE);
    bool can_ignore = header->form == FORM_FLAT || header->form == FORM_DESCRIBED;
    while (can_ignore && path_list_next(&ignore, pattern))
        add(diagnosis, ROLE_IGNORED, pattern, "");
    if (layout_count(&header->input_layout) > 0)
        list_field(&(struct listing){diagnosis, &header->input_layout, NULL, result}, 0, false);
}
