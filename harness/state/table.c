#include "state/table.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/limits.h"

enum { STATE_ALIGNMENT = 64, X87_MANTISSA_BITS = 64, X87_SIZE = 10 };

/* Offsets count from the root until every field is in. */
struct builder {
    simctl_table table; /* first, so that the callbacks can find the rest */
    struct layout *layout;
    uint8_t *scratch;
    uint32_t open[MAX_DEPTH + 1], depth;
    /* Of the innermost struct that has an address, by depth: where a bit-field can be. */
    uint32_t spans[MAX_DEPTH + 1][2];
    bool failed, lacks_memory;

    /* The probe of the last field. */
    bool seeks_bits, reads_sign;
    uint64_t next_bit, first_bit;
};

void *state_allocate(size_t size, void **block)
{
    uint8_t *bytes = *block = calloc(size + STATE_ALIGNMENT, 1);
    return bytes ? bytes + (STATE_ALIGNMENT - (uintptr_t)bytes % STATE_ALIGNMENT) : NULL;
}

static struct field *last_field(const struct builder *builder)
{
    return layout_field(builder->layout, layout_count(builder->layout) - 1);
}

static void add_field(simctl_table *table, const char *name, simctl_field_kind kind,
                      const volatile void *at, size_t size, size_t target_size)
{
    struct builder *builder = (struct builder *)table;
    struct field field = {
        .kind = (uint8_t)kind, .size = (uint32_t)size, .target_size = (uint32_t)target_size};
    if (at) field.offset = (uint32_t)((uintptr_t)at - (uintptr_t)builder->scratch);
    if (field.kind == FIELD_FLOAT && size > 8 && size == sizeof(long double) &&
        LDBL_MANT_DIG == X87_MANTISSA_BITS)
        field.size = X87_SIZE;
    if (builder->depth > MAX_DEPTH) builder->failed = true;
    if (!builder->failed && !layout_add(builder->layout, name, field))
        builder->failed = builder->lacks_memory = true;
    if (builder->failed) return;
    builder->seeks_bits = !at;
    builder->reads_sign = false;
    builder->next_bit = 0;
    if (field_is_scalar(&field)) return;
    uint32_t depth = builder->depth++;
    builder->open[depth] = layout_count(builder->layout) - 1;
    builder->spans[depth][0] = at || depth == 0 ? field.offset : builder->spans[depth - 1][0];
    builder->spans[depth][1] = at || depth == 0 ? field.size : builder->spans[depth - 1][1];
}

/* A union with no name has no address either, so it is as large as its members. */
static void fit_around_members(const struct layout *layout, uint32_t index)
{
    uint32_t start = UINT32_MAX;
    uint32_t end = 0;
    FOR_EACH_MEMBER (member, layout, index) {
        const struct field *field = layout_field(layout, member);
        if (field->offset < start) start = field->offset;
        if (field->offset + field->size > end) end = field->offset + field->size;
    }
    if (end == 0) return;
    layout_field(layout, index)->offset = start;
    layout_field(layout, index)->size = end - start;
}

static void end_field(simctl_table *table)
{
    struct builder *builder = (struct builder *)table;
    if (builder->depth == 0) builder->failed = true;
    if (builder->failed) return;
    uint32_t index = builder->open[--builder->depth];
    layout_close(builder->layout, index);
    struct field *field = layout_field(builder->layout, index);
    if (field->kind == FIELD_UNION && field->size == 0) fit_around_members(builder->layout, index);
    if (field->kind != FIELD_ARRAY || field->end == index + 1) return;
    const struct field *element = field + 1;
    bool is_x87 = element->kind == FIELD_FLOAT && element->size == X87_SIZE;
    uint32_t stride = is_x87 ? (uint32_t)sizeof(long double) : element->size;
    field->count = stride ? field->size / stride : 0;
}

static void add_enumerator(simctl_table *table, const char *name, int64_t value)
{
    struct builder *builder = (struct builder *)table;
    if (!builder->failed && !layout_add_enumerator(builder->layout, name, value))
        builder->failed = builder->lacks_memory = true;
}

/* Bits are numbered in memory order, as struct field counts them. */
static void flip_bit(const struct builder *builder, uint64_t bit)
{
    unsigned shift = (unsigned)(host_is_big_endian() ? 7 - bit % 8 : bit % 8);
    builder->scratch[bit / 8] ^= (uint8_t)(1u << shift);
}

/* Sets one bit of the enclosing struct at a time. Returns false once the field's are known. */
static bool seek_bits(struct builder *builder, struct field *field)
{
    const uint32_t *span = builder->spans[builder->depth - 1];
    uint64_t start = (uint64_t)span[0] * 8;
    bool is_past_field = false;
    if (builder->next_bit > 0) {
        uint64_t bit = start + builder->next_bit - 1;
        flip_bit(builder, bit);
        if (builder->table.value == 0)
            is_past_field = field->bit_size > 0;
        else if (field->bit_size++ == 0)
            builder->first_bit = bit;
    }
    if (!is_past_field && builder->next_bit < (uint64_t)span[1] * 8) {
        flip_bit(builder, start + builder->next_bit++);
        return true;
    }
    field->offset = (uint32_t)(builder->first_bit / 8);
    field->bit_offset = (uint8_t)(builder->first_bit % 8);
    field->size = (field->bit_offset + field->bit_size + 7u) / 8;
    return false;
}

static bool probe_field(simctl_table *table)
{
    struct builder *builder = (struct builder *)table;
    if (builder->failed || builder->depth == 0) return false;
    struct field *field = last_field(builder);
    if (builder->seeks_bits && seek_bits(builder, field)) return true;
    builder->seeks_bits = false;
    if (field->kind == FIELD_BOOL) return false;
    /* With all of its bits set, a signed field is -1. */
    builder->reads_sign = !builder->reads_sign;
    memset(builder->scratch + field->offset, builder->reads_sign ? 0xff : 0, field->size);
    if (!builder->reads_sign) field->is_signed = table->value < 0;
    return builder->reads_sign;
}

static void count_from_parents(const struct layout *layout, uint32_t index)
{
    FOR_EACH_MEMBER (member, layout, index) {
        count_from_parents(layout, member);
        layout_field(layout, member)->offset -= layout_field(layout, index)->offset;
    }
}

bool table_layout(table_fields *fields, size_t size, struct layout *layout, struct problem *problem)
{
    void *block = NULL;
    struct builder builder = {.table = {add_field, end_field, add_enumerator, probe_field, 0},
                              .layout = layout,
                              .scratch = state_allocate(size, &block)};
    if (!block) return FAIL_MEMORY(problem);
    layout->big_endian = host_is_big_endian();
    add_field(&builder.table, "", SIMCTL_FIELD_STRUCT, builder.scratch, size, 0);
    fields(&builder.table, builder.scratch);
    end_field(&builder.table);
    free(block);
    if (builder.lacks_memory) return FAIL_MEMORY(problem);
    if (builder.failed || builder.depth != 0)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "the field table is malformed; write it again with `simctl layout`");
    count_from_parents(layout, 0);
    if (layout_count(layout) > 1) return layout_validate(layout, problem);
    layout_free(layout);
    return true;
}
