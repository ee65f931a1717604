#include "format/layout_codec.h"

#include <string.h>

#include "base/limits.h"

enum { FLAG_SIGNED = 1, FLAG_HAS_ID = 2, FLAG_TEXT = 4, FLAGS_KNOWN = 7 };

static void put_name(struct buffer *out, const char *name)
{
    size_t size = strlen(name);
    buffer_put_u32(out, (uint32_t)size);
    buffer_append(out, name, size);
}

static void put_field(const struct layout *layout, const struct field *field, struct buffer *out)
{
    put_name(out, layout_name(layout, field->name));
    buffer_put_u8(out, field->kind);
    buffer_put_u8(out,
                  (uint8_t)((field->is_signed ? FLAG_SIGNED : 0) |
                            (field->has_id ? FLAG_HAS_ID : 0) | (field->is_text ? FLAG_TEXT : 0)));
    buffer_put_u8(out, field->bit_offset);
    buffer_put_u8(out, field->bit_size);
    buffer_put_u32(out, field->end);
    buffer_put_u32(out, field->offset);
    buffer_put_u32(out, field->size);
    buffer_put_u32(out, field->count);
    buffer_put_u32(out, field->target_size);
    buffer_put_u64(out, (uint64_t)field->id);
    buffer_put_u32(out, field->enumerator_count);
    const struct enumerator *enumerators = layout_enumerators(layout, field);
    for (uint32_t i = 0; i < field->enumerator_count; i++) {
        put_name(out, layout_name(layout, enumerators[i].name));
        buffer_put_u64(out, (uint64_t)enumerators[i].value);
    }
}

void layout_encode(const struct layout *layout, struct buffer *out)
{
    buffer_put_u8(out, layout->big_endian);
    buffer_put_u32(out, layout_count(layout));
    for (uint32_t i = 0; i < layout_count(layout); i++)
        put_field(layout, layout_field(layout, i), out);
}

static bool malformed_layout(struct problem *problem)
{
    return FAIL(problem, VERDICT_UNUSABLE, "a layout is malformed");
}

static bool take_field_name(struct cursor *cursor, char name[MAX_NAME_SIZE + 1],
                            struct problem *problem)
{
    uint32_t size = cursor_u32(cursor);
    if (size > MAX_NAME_SIZE)
        return FAIL(problem, VERDICT_UNUSABLE, "a name in a layout is past the limit of %u bytes",
                    MAX_NAME_SIZE);
    const uint8_t *bytes = cursor_take(cursor, size);
    if (!bytes || memchr(bytes, 0, size)) return malformed_layout(problem);
    memcpy(name, bytes, size);
    name[size] = '\0';
    return true;
}

static bool take_enumerators(struct cursor *cursor, struct layout *layout, struct problem *problem)
{
    char name[MAX_NAME_SIZE + 1];
    uint32_t count = cursor_u32(cursor);
    if (count > MAX_ENUMERATORS - BUFFER_COUNT(layout->enumerators, struct enumerator))
        return FAIL(problem, VERDICT_UNUSABLE, "a layout is past the limit of %u enumerators",
                    MAX_ENUMERATORS);
    for (uint32_t i = 0; i < count; i++) {
        if (!take_field_name(cursor, name, problem)) return false;
        if (!layout_add_enumerator(layout, name, (int64_t)cursor_u64(cursor)))
            return FAIL_MEMORY(problem);
    }
    return true;
}

static bool take_field(struct cursor *cursor, struct layout *layout, struct problem *problem)
{
    char name[MAX_NAME_SIZE + 1];
    struct field field = {0};
    if (!take_field_name(cursor, name, problem)) return false;
    field.kind = cursor_u8(cursor);
    uint8_t flags = cursor_u8(cursor);
    if (flags & ~FLAGS_KNOWN) return malformed_layout(problem);
    field.is_signed = flags & FLAG_SIGNED;
    field.has_id = flags & FLAG_HAS_ID;
    field.is_text = flags & FLAG_TEXT;
    field.bit_offset = cursor_u8(cursor);
    field.bit_size = cursor_u8(cursor);
    uint32_t end = cursor_u32(cursor);
    field.offset = cursor_u32(cursor);
    field.size = cursor_u32(cursor);
    field.count = cursor_u32(cursor);
    field.target_size = cursor_u32(cursor);
    field.id = (int64_t)cursor_u64(cursor);
    if (!layout_add(layout, name, field)) return FAIL_MEMORY(problem);
    layout_field(layout, layout_count(layout) - 1)->end = end;
    return take_enumerators(cursor, layout, problem);
}

static bool take_layout(struct cursor *cursor, struct layout *layout, struct problem *problem)
{
    uint8_t big_endian = cursor_u8(cursor);
    uint32_t count = cursor_u32(cursor);
    if (count > MAX_FIELDS)
        return FAIL(problem, VERDICT_UNUSABLE, "a layout is past the limit of %u fields",
                    MAX_FIELDS);
    layout->big_endian = big_endian;
    for (uint32_t i = 0; i < count; i++)
        if (!take_field(cursor, layout, problem)) return false;
    if (cursor->overrun || big_endian > 1) return malformed_layout(problem);
    return layout_validate(layout, problem);
}

bool layout_decode(struct cursor *cursor, struct layout *layout, struct problem *problem)
{
    memset(layout, 0, sizeof *layout);
    if (take_layout(cursor, layout, problem)) return true;
    layout_free(layout);
    return false;
}
