/* Spells a DWARF type out as a layout. */
#include <dwarf.h>
#include <string.h>

#include "base/limits.h"
#include "debuginfo/die.h"
#include "debuginfo/members.h"
#include "debuginfo/scalar.h"
#include "debuginfo/type.h"

/* Bases, wrappers and empty members are read but leave no field, so reading has its own limit. */
#define MEMBER_BUDGET (4 * (uint64_t)MAX_FIELDS)

struct builder {
    const struct debuginfo *info;
    struct layout *layout;
    uint64_t budget;
    struct problem *problem;
};

/* Where a field goes. */
struct slot {
    const char *name;
    uint32_t offset;
    unsigned depth;
};

static struct slot slot_within(struct slot parent, const char *name, uint32_t offset)
{
    return (struct slot){name, offset, parent.depth + 1};
}

static bool add_field(struct builder *builder, struct slot slot, struct field field)
{
    if (layout_count(builder->layout) >= MAX_FIELDS)
        return FAIL(builder->problem, VERDICT_UNUSABLE, "the type has over %u fields", MAX_FIELDS);
    if (slot.depth > MAX_DEPTH)
        return FAIL(builder->problem, VERDICT_UNUSABLE, "the type nests over %u deep", MAX_DEPTH);
    if (strlen(slot.name) > MAX_NAME_SIZE)
        return FAIL(builder->problem, VERDICT_UNUSABLE, "a field's name has over %u bytes",
                    MAX_NAME_SIZE);
    field.offset = slot.offset;
    return layout_add(builder->layout, slot.name, field) || FAIL_MEMORY(builder->problem);
}

/* For whatever has no better form, so that it is still hashed. */
static bool add_bytes(struct builder *builder, struct slot slot, uint32_t size)
{
    uint32_t index = layout_count(builder->layout);
    struct field array = {.kind = FIELD_ARRAY, .size = size, .count = size};
    struct field byte = {.kind = FIELD_INT, .size = 1};
    if (!add_field(builder, slot, array) || !add_field(builder, slot_within(slot, "", 0), byte))
        return false;
    layout_close(builder->layout, index);
    return true;
}

/* A struct of two scalars, each at the start of its half. */
static bool add_pair(struct builder *builder, struct slot slot, uint32_t size,
                     const char *const names[2], struct field first, struct field second)
{
    uint32_t index = layout_count(builder->layout);
    if (!add_field(builder, slot, (struct field){.kind = FIELD_STRUCT, .size = size}) ||
        !add_field(builder, slot_within(slot, names[0], 0), first) ||
        !add_field(builder, slot_within(slot, names[1], size / 2), second))
        return false;
    layout_close(builder->layout, index);
    return true;
}

static bool add_number(struct builder *builder, struct slot slot, Dwarf_Die *type, uint32_t size)
{
    static const char *const halves[] = {"real", "imag"};
    bool is_complex = scalar_is_complex(type);
    struct field field = {0};
    if (!scalar_classify(builder->info, type, is_complex ? size / 2 : size, &field))
        return add_bytes(builder, slot, size);
    if (is_complex) return add_pair(builder, slot, size, halves, field, field);
    return add_field(builder, slot, field) &&
           scalar_add_enumerators(type, builder->layout, builder->problem);
}

static bool add_pointer(struct builder *builder, struct slot slot, Dwarf_Die *type, uint32_t size)
{
    if (size != 4 && size != 8) return add_bytes(builder, slot, size);
    struct field field = {.kind = FIELD_POINTER, .size = size};
    struct problem ignored;
    Dwarf_Die target;
    uint64_t target_size = 0;
    if (type_of(type, &target, &ignored) &&
        type_size(builder->info, target, &target_size, &ignored) && target_size <= MAX_STATE_SIZE)
        field.target_size = (uint32_t)target_size;
    return add_field(builder, slot, field);
}

/* One to data is an offset. One to a method gets the two names that g++ gives it. */
static bool add_member_pointer(struct builder *builder, struct slot slot, Dwarf_Die *type,
                               uint32_t size)
{
    static const char *const halves[] = {"__pfn", "__delta"};
    uint32_t word = type_address_size(type);
    bool to_method = type_points_to_method(builder->info, type);
    if ((word != 4 && word != 8) || size != (to_method ? 2 * word : word))
        return add_bytes(builder, slot, size);
    struct field offset = {.kind = FIELD_INT, .is_signed = true, .size = word};
    struct field function = {.kind = FIELD_POINTER, .size = word};
    return to_method ? add_pair(builder, slot, size, halves, function, offset)
                     : add_field(builder, slot, offset);
}

static bool add_type(struct builder *builder, struct slot slot, Dwarf_Die type);

/* The size of an array from one of its dimensions on. */
static bool dimensions_size(struct builder *builder, Dwarf_Die subrange, Dwarf_Die element,
                            uint64_t *size)
{
    if (!type_size(builder->info, element, size, builder->problem)) return false;
    for (; subrange.addr; subrange = die_next(subrange)) {
        uint64_t count = 0;
        if (!type_dimension(&subrange, &count, builder->problem)) return false;
        *size = saturating_product(*size, count);
    }
    return true;
}

static bool add_dimensions(struct builder *builder, struct slot slot, Dwarf_Die subrange,
                           Dwarf_Die element)
{
    if (!subrange.addr) return add_type(builder, slot, element);
    uint64_t count = 0;
    uint64_t size = 0;
    if (!type_dimension(&subrange, &count, builder->problem) ||
        !dimensions_size(builder, subrange, element, &size))
        return false;
    if (size > MAX_STATE_SIZE) return FAIL_DAMAGED(builder->problem);
    uint32_t index = layout_count(builder->layout);
    struct field array = {.kind = FIELD_ARRAY, .size = (uint32_t)size};
    array.count = size > 0 ? (uint32_t)count : 0;
    if (!add_field(builder, slot, array) ||
        !add_dimensions(builder, slot_within(slot, "", 0), die_next(subrange), element))
        return false;
    layout_close(builder->layout, index);
    return true;
}

static bool add_array(struct builder *builder, struct slot slot, Dwarf_Die *type, uint32_t size)
{
    Dwarf_Die subrange = die_first_child(type);
    Dwarf_Die element;
    uint64_t plain_size = 0;
    if (!subrange.addr) return add_bytes(builder, slot, size);
    if (!type_of(type, &element, builder->problem) ||
        !dimensions_size(builder, subrange, element, &plain_size))
        return false;
    /* A vector of three is padded to four. Any other difference means elements laid out oddly. */
    bool is_padded_vector = plain_size < size && dwarf_hasattr(type, DW_AT_GNU_vector);
    if (plain_size != size && !is_padded_vector) return add_bytes(builder, slot, size);
    return add_dimensions(builder, slot, subrange, element);
}

static bool add_bit_field(struct builder *builder, struct slot slot, const struct member *member)
{
    Dwarf_Die type = member->type;
    if (!type_resolve(builder->info, &type, builder->problem)) return false;
    struct field field = {.bit_offset = (uint8_t)(member->offset_bits % 8),
                          .bit_size = (uint8_t)member->bit_size};
    field.size = (uint32_t)((field.bit_offset + member->bit_size + 7) / 8);
    if (member->bit_size > 64 || !scalar_classify_bits(builder->info, &type, &field))
        return add_bytes(builder, slot, field.size);
    return add_field(builder, slot, field) &&
           scalar_add_enumerators(&type, builder->layout, builder->problem);
}

static bool add_member(struct builder *builder, struct slot parent, const struct member *member)
{
    if (member->offset_bits / 8 > MAX_STATE_SIZE || member->bit_size > MAX_STATE_SIZE)
        return FAIL_DAMAGED(builder->problem);
    char name[MAX_NAME_SIZE + 2];
    member_unique_name(member, name, sizeof name);
    struct slot slot = slot_within(parent, name, (uint32_t)(member->offset_bits / 8));
    if (member->bit_size > 0) return add_bit_field(builder, slot, member);

    struct layout *layout = builder->layout;
    uint32_t index = layout_count(layout);
    size_t names_size = layout->names.size;
    if (!add_type(builder, slot, member->type)) return false;
    /* An empty class holds nothing, and may share its byte with another member. */
    if (layout_field(layout, index)->kind == FIELD_STRUCT && layout_count(layout) == index + 1) {
        layout->fields.size -= sizeof(struct field);
        layout->names.size = names_size;
    }
    return true;
}

/* Rust's enums keep their data in variants, not in members. */
static bool has_variants(Dwarf_Die *record)
{
    for (Dwarf_Die child = die_first_child(record); child.addr; child = die_next(child))
        if (dwarf_tag(&child) == DW_TAG_variant_part) return true;
    return false;
}

static bool add_members(struct builder *builder, struct slot slot, Dwarf_Die *record, uint32_t size,
                        const struct buffer *list)
{
    const struct member *members = BUFFER_ITEMS(*list, struct member);
    size_t count = BUFFER_COUNT(*list, struct member);
    if (count == 1 && members->offset_bits == 0 && is_standard_wrapper(record)) {
        /* Only a damaged file has a wrapper that holds itself; the cost ends that recursion. */
        uint64_t nested = MEMBER_BUDGET / MAX_DIE_DEPTH;
        if (builder->budget < nested) return FAIL_DAMAGED(builder->problem);
        builder->budget -= nested;
        bool added = add_type(builder, slot, members->type);
        builder->budget += nested;
        return added;
    }
    uint32_t index = layout_count(builder->layout);
    struct field field = {.kind = FIELD_STRUCT, .size = size};
    if (dwarf_tag(record) == DW_TAG_union_type) field.kind = FIELD_UNION;
    if (!add_field(builder, slot, field)) return false;
    for (size_t i = 0; i < count; i++)
        if (!add_member(builder, slot, &members[i])) return false;
    layout_close(builder->layout, index);
    return true;
}

/* Both libstdc++ and libc++ keep the value first, in a union, and the flag right after it. */
static bool is_optional(struct builder *builder, Dwarf_Die *record, const struct buffer *list,
                        uint32_t size, Dwarf_Die *value, uint64_t *value_size)
{
    const char *name = dwarf_diename(record);
    size_t count = BUFFER_COUNT(*list, struct member);
    if (!name || strncmp(name, "optional<", strlen("optional<")) != 0 || count == 0) return false;
    const char *last = BUFFER_ITEMS(*list, struct member)[count - 1].name;
    if (strcmp(last, "_M_payload") != 0 && strcmp(last, "__engaged_") != 0) return false;
    struct problem ignored;
    for (Dwarf_Die child = die_first_child(record); child.addr; child = die_next(child))
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
            return type_of(&child, value, &ignored) &&
                   type_size(builder->info, *value, value_size, &ignored) && *value_size < size;
    return false;
}

static bool add_optional(struct builder *builder, struct slot slot, uint32_t size, Dwarf_Die value,
                         uint32_t value_size)
{
    uint32_t index = layout_count(builder->layout);
    if (!add_field(builder, slot, (struct field){.kind = FIELD_STRUCT, .size = size}) ||
        !add_type(builder, slot_within(slot, "value", 0), value) ||
        !add_field(builder, slot_within(slot, OPTIONAL_FLAG, value_size),
                   (struct field){.kind = FIELD_BOOL, .size = 1}))
        return false;
    layout_close(builder->layout, index);
    return true;
}

static bool add_record(struct builder *builder, struct slot slot, Dwarf_Die *record, uint32_t size)
{
    if (has_variants(record)) return add_bytes(builder, slot, size);
    struct buffer members = {0};
    Dwarf_Die value;
    uint64_t value_size = 0;
    bool added =
        members_collect(builder->info, record, &members, &builder->budget, builder->problem);
    if (added && is_optional(builder, record, &members, size, &value, &value_size))
        added = add_optional(builder, slot, size, value, (uint32_t)value_size);
    else if (added)
        added = add_members(builder, slot, record, size, &members);
    buffer_free(&members);
    return added;
}

static bool checked_size(struct builder *builder, Dwarf_Die type, uint32_t *size)
{
    uint64_t full_size = 0;
    if (!type_size(builder->info, type, &full_size, builder->problem)) return false;
    if (full_size > MAX_STATE_SIZE)
        return FAIL(builder->problem, VERDICT_UNUSABLE, "the type is over %u MiB",
                    MAX_STATE_SIZE >> 20);
    *size = (uint32_t)full_size;
    return true;
}

static bool add_type(struct builder *builder, struct slot slot, Dwarf_Die type)
{
    uint32_t size = 0;
    if (!type_resolve(builder->info, &type, builder->problem) ||
        !checked_size(builder, type, &size))
        return false;
    if (die_is_record(&type)) return add_record(builder, slot, &type, size);
    switch (dwarf_tag(&type)) {
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type: return add_number(builder, slot, &type, size);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_unspecified_type: return add_pointer(builder, slot, &type, size);
    case DW_TAG_ptr_to_member_type: return add_member_pointer(builder, slot, &type, size);
    case DW_TAG_array_type: return add_array(builder, slot, &type, size);
    default: return add_bytes(builder, slot, size);
    }
}

/* The root is always a struct. A union goes inside one without a name, so its members keep theirs.
 */
static bool add_root(struct builder *builder, Dwarf_Die type)
{
    struct slot root = {.name = ""};
    bool is_union = dwarf_tag(&type) == DW_TAG_union_type;
    bool is_record = die_is_record(&type) && !is_standard_wrapper(&type) && !has_variants(&type);
    if (is_record && !is_union) return add_type(builder, root, type);
    struct field wrapper = {.kind = FIELD_STRUCT};
    if (!checked_size(builder, type, &wrapper.size) || !add_field(builder, root, wrapper) ||
        !add_type(builder, slot_within(root, is_record ? "" : "value", 0), type))
        return false;
    layout_close(builder->layout, 0);
    return true;
}

bool debuginfo_layout(struct debuginfo *info, const char *type_name, size_t size,
                      struct layout *layout, struct problem *problem)
{
    memset(layout, 0, sizeof *layout);
    Dwarf_Die type;
    if (!type_find(info, type_name, size, &type, problem)) return false;
    layout->big_endian = info->header.e_ident[EI_DATA] == ELFDATA2MSB;
    struct builder builder = {info, layout, MEMBER_BUDGET, problem};
    if (add_root(&builder, type) && layout_validate(layout, problem)) return true;
    problem_prefix(problem, "cannot lay out \"%s\": ", type_name);
    layout_free(layout);
    return false;
}
