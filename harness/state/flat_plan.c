/* Finds the work that a layout needs: its mask, and where its floats and pointers are. */
#include <stdlib.h>
#include <string.h>

#include "state/flat.h"
#include "state/path.h"
#include "state/value.h"

struct masking {
    const struct layout *layout;
    struct flat *flat;
};

/* An array of scalars with no gaps, which can be treated as one long scalar. */
static bool is_dense(const struct field *field)
{
    return field->kind == FIELD_ARRAY && field_is_scalar(field + 1) &&
           field[1].size == field_stride(field);
}

static void mask_field(const struct layout *layout, uint32_t index, uint8_t *mask)
{
    const struct field *field = layout_field(layout, index);
    if (field->bit_size) {
        scalar_store(layout, field, mask, UINT64_MAX);
    } else if (field_is_scalar(field) || is_dense(field)) {
        memset(mask, 0xff, field->size);
    } else if (field->kind == FIELD_ARRAY) {
        for (uint32_t i = 0; i < field->count; i++)
            mask_field(layout, index + 1, mask + i * field_stride(field));
    } else {
        FOR_EACH_MEMBER (member, layout, index)
            mask_field(layout, member, mask + layout_field(layout, member)->offset);
    }
}

static void note_if_in_union(const struct masking *masking, uint32_t index)
{
    struct buffer *noted = &masking->flat->ignored_in_unions;
    size_t count = BUFFER_COUNT(*noted, uint32_t);
    if (count > 0 && BUFFER_ITEMS(*noted, uint32_t)[count - 1] == index) return;
    for (uint32_t at = 0; at != index;) {
        if (layout_field(masking->layout, at)->kind == FIELD_UNION) {
            buffer_append(noted, &index, sizeof index);
            return;
        }
        for (at++; layout_field(masking->layout, at)->end <= index;)
            at = layout_field(masking->layout, at)->end;
    }
}

static bool unmask_place(void *context, const struct place *place)
{
    const struct masking *masking = context;
    const struct field *field = layout_field(masking->layout, place->field);
    if (field->bit_size)
        scalar_store(masking->layout, field, masking->flat->mask + place->offset, 0);
    else
        memset(masking->flat->mask + place->offset, 0, field->size);
    note_if_in_union(masking, place->field);
    return true;
}

static bool all_bytes_are(const uint8_t *bytes, size_t size, uint8_t value)
{
    return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void find_hashed(struct flat *flat, const struct layout *layout, uint32_t index,
                        const uint8_t *mask, bool in_union)
{
    const struct field *field = layout_field(layout, index);
    if (field->bit_size ? scalar_load(layout, field, mask) == 0
                        : all_bytes_are(mask, field->size, 0))
        return;
    flat->hashed[index] = true;
    if (field->kind == FIELD_POINTER) {
        if (in_union) flat->union_pointer = index;
    } else if (field_is_scalar(field)) {
        flat->has_values = true;
    } else if (field->kind == FIELD_ARRAY) {
        for (uint32_t i = 0; i < field->count; i++) {
            find_hashed(flat, layout, index + 1, mask + i * field_stride(field), in_union);
            if (is_dense(field) && flat->hashed[index + 1]) break;
        }
    } else {
        FOR_EACH_MEMBER (member, layout, index)
            find_hashed(flat, layout, member, mask + layout_field(layout, member)->offset,
                        in_union || field->kind == FIELD_UNION);
    }
}

static bool is_optional(const struct layout *layout, uint32_t index)
{
    const struct field *field = layout_field(layout, index);
    if (field->kind != FIELD_STRUCT || field->end < index + 3 || field[1].end != field->end - 1)
        return false;
    const struct field *flag = layout_field(layout, field->end - 1);
    return flag->kind == FIELD_BOOL && strcmp(layout_name(layout, flag->name), OPTIONAL_FLAG) == 0;
}

static bool needs_runs(const struct layout *layout, uint32_t index)
{
    for (uint32_t i = index; i < layout_field(layout, index)->end; i++) {
        uint8_t kind = layout_field(layout, i)->kind;
        if (kind == FIELD_FLOAT || kind == FIELD_POINTER || is_optional(layout, i)) return true;
    }
    return false;
}

static void find_runs(struct flat *flat, const struct layout *layout, struct flat_run run);

/* A run of arrays is a grid, which is cut into runs along its longer side. */
static void find_element_runs(struct flat *flat, const struct layout *layout,
                              struct flat_run arrays)
{
    const struct field *field = layout_field(layout, arrays.field);
    struct flat_run along = {arrays.field + 1, 0, arrays.offset, field->count, field_stride(field)};
    struct flat_run across = arrays;
    across.field++;
    if (arrays.count > 1 && arrays.stride == field->size) {
        along.count *= arrays.count;
        across.count = 1;
    }
    struct flat_run run = along.count >= across.count ? along : across;
    struct flat_run repeat = along.count >= across.count ? across : along;
    for (uint32_t i = 0; i < repeat.count; i++, run.offset += repeat.stride)
        find_runs(flat, layout, run);
}

static void find_runs(struct flat *flat, const struct layout *layout, struct flat_run run)
{
    const struct field *field = layout_field(layout, run.field);
    run.size = field->size;
    if (field->kind == FIELD_POINTER) {
        buffer_append(&flat->pointers, &run, sizeof run);
    } else if (field->kind == FIELD_FLOAT) {
        if (flat->hashed[run.field]) buffer_append(&flat->floats, &run, sizeof run);
    } else if (field->kind == FIELD_ARRAY) {
        if (needs_runs(layout, run.field)) find_element_runs(flat, layout, run);
    } else if (field->kind == FIELD_STRUCT) {
        run.size = layout_field(layout, field->end - 1)->offset;
        if (is_optional(layout, run.field)) buffer_append(&flat->optionals, &run, sizeof run);
        FOR_EACH_MEMBER (member, layout, run.field) {
            struct flat_run inner = run;
            inner.field = member;
            inner.offset += layout_field(layout, member)->offset;
            find_runs(flat, layout, inner);
        }
    }
}

static void extend_reach(struct flat *flat, const struct buffer *list, uint32_t extra)
{
    const struct flat_run *runs = BUFFER_ITEMS(*list, struct flat_run);
    for (size_t r = 0; r < BUFFER_COUNT(*list, struct flat_run); r++)
        if (runs[r].size + extra > flat->reach) flat->reach = runs[r].size + extra;
}

static bool build(struct flat *flat, const struct layout *layout, const char *ignore,
                  struct problem *problem)
{
    flat->mask = calloc((size_t)flat->size + 1, 1);
    flat->hashed = calloc(layout_count(layout), sizeof *flat->hashed);
    if (!flat->mask || !flat->hashed) return FAIL_MEMORY(problem);
    mask_field(layout, 0, flat->mask);
    struct masking masking = {layout, flat};
    char pattern[PATH_SIZE];
    while (ignore && path_list_next(&ignore, pattern)) {
        if (path_select(layout, pattern, unmask_place, &masking) > 0) continue;
        path_explain(layout, pattern, VERDICT_UNUSABLE, problem);
        problem_prefix(problem, "in the game's `ignore` list, ");
        return false;
    }
    find_hashed(flat, layout, 0, flat->mask, false);
    find_runs(flat, layout, (struct flat_run){.count = 1});
    if (flat->floats.failed || flat->pointers.failed || flat->optionals.failed ||
        flat->ignored_in_unions.failed)
        return FAIL_MEMORY(problem);
    extend_reach(flat, &flat->floats, 0);
    extend_reach(flat, &flat->pointers, 0);
    extend_reach(flat, &flat->optionals, 1);
    if (all_bytes_are(flat->mask, flat->size, 0xff)) {
        free(flat->mask);
        flat->mask = NULL;
    }
    return true;
}

bool flat_init(struct flat *flat, const struct layout *layout, const char *ignore,
               struct problem *problem)
{
    *flat = (struct flat){.size = layout_field(layout, 0)->size, .big_endian = layout->big_endian};
    if (build(flat, layout, ignore, problem)) return true;
    flat_free(flat);
    return false;
}

void flat_free(struct flat *flat)
{
    free(flat->mask);
    free(flat->hashed);
    buffer_free(&flat->floats);
    buffer_free(&flat->pointers);
    buffer_free(&flat->optionals);
    buffer_free(&flat->ignored_in_unions);
    memset(flat, 0, sizeof *flat);
}
