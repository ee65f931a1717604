#include "state/flat.h"

#include <stdlib.h>
#include <string.h>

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

bool flat_is_plain(const struct flat *flat)
{
    return !flat->mask && flat->floats.size == 0 && flat->pointers.size == 0 &&
           flat->optionals.size == 0;
}

static struct byte_range whole(const struct flat *flat)
{
    return (struct byte_range){0, flat->size};
}

/* Those of a run's items, of `size` bytes each, that lie inside a range. Its offset is from there.
 */
static struct flat_run run_within(struct flat_run run, size_t size, struct byte_range range)
{
    size_t first = 0;
    size_t end = run.offset + size <= range.to ? run.count : 0;
    if (end > 1 && run.offset + (end - 1) * run.stride + size > range.to)
        end = (range.to - size - run.offset) / run.stride + 1;
    if (run.offset < range.from)
        first = end > 1 ? (range.from - run.offset + run.stride - 1) / run.stride : end;
    run.count = first < end ? (uint32_t)(end - first) : 0;
    run.offset = first < end ? (uint32_t)(run.offset + first * run.stride - range.from) : 0;
    return run;
}

/* In these, `bytes` holds only the range. */
static void clear_empty_optionals(const struct flat *flat, struct byte_range range, uint8_t *bytes)
{
    const struct flat_run *runs = BUFFER_ITEMS(flat->optionals, struct flat_run);
    for (size_t r = 0; r < BUFFER_COUNT(flat->optionals, struct flat_run); r++) {
        struct flat_run run = run_within(runs[r], runs[r].size + 1, range);
        for (uint32_t i = 0; i < run.count; i++) {
            uint8_t *value = bytes + run.offset + i * run.stride;
            if (!value[run.size]) memset(value, 0, run.size);
        }
    }
}

static void unify_nans(const struct flat *flat, struct byte_range range, uint8_t *bytes)
{
    const struct flat_run *runs = BUFFER_ITEMS(flat->floats, struct flat_run);
    for (size_t r = 0; r < BUFFER_COUNT(flat->floats, struct flat_run); r++) {
        struct flat_run run = run_within(runs[r], runs[r].size, range);
        floats_unify_nans(flat->big_endian, run.size, bytes + run.offset, run.count, run.stride);
    }
}

/* Pointers from `from` to from + size, which is one past the end, are moved to `to`. With `mark`,
 * the others become POINTER_OUTSIDE. Returns whether there were no others. */
static bool move_pointers(const struct flat *flat, struct byte_range range, uint8_t *bytes,
                          uintptr_t from, uintptr_t to, bool mark, bool *outside)
{
    const struct flat_run *runs = BUFFER_ITEMS(flat->pointers, struct flat_run);
    bool all_inside = true;
    for (size_t r = 0; r < BUFFER_COUNT(flat->pointers, struct flat_run); r++) {
        if (runs[r].size != sizeof(uintptr_t)) continue;
        struct flat_run run = run_within(runs[r], runs[r].size, range);
        for (uint32_t i = 0; i < run.count; i++) {
            uint8_t *slot = bytes + run.offset + i * run.stride;
            uintptr_t address = 0;
            memcpy(&address, slot, sizeof address);
            if (address == 0) continue;
            bool inside = address - from <= flat->size;
            all_inside = all_inside && inside;
            if (outside && !inside) outside[run.field] = true;
            address = inside ? address - from + to : mark ? POINTER_OUTSIDE : address;
            memcpy(slot, &address, sizeof address);
        }
    }
    return all_inside;
}

bool flat_detach(const struct flat *flat, const void *state, uint8_t *copy)
{
    return flat_detach_marking(flat, state, copy, NULL);
}

bool flat_detach_marking(const struct flat *flat, const void *state, uint8_t *copy, bool *outside)
{
    clear_empty_optionals(flat, whole(flat), copy);
    return move_pointers(flat, whole(flat), copy, (uintptr_t)state, POINTER_INSIDE, true,
                         outside) &&
           !flat->union_pointer;
}

void flat_attach(const struct flat *flat, void *state)
{
    move_pointers(flat, whole(flat), state, POINTER_INSIDE, (uintptr_t)state, false, NULL);
}

void flat_relocate(const struct flat *flat, void *state, uintptr_t old_address)
{
    move_pointers(flat, whole(flat), state, old_address, (uintptr_t)state, false, NULL);
}

static void copy_masked(const uint8_t *mask, const uint8_t *from, uint8_t *to, size_t size)
{
    size_t at = 0;
    /* In blocks of a fixed size, which compilers turn into vector code even at -O2. */
    for (; at + 16 <= size; at += 16) {
        uint64_t words[2];
        uint64_t keep[2];
        memcpy(words, from + at, sizeof words);
        memcpy(keep, mask + at, sizeof keep);
        words[0] &= keep[0];
        words[1] &= keep[1];
        memcpy(to + at, words, sizeof words);
    }
    for (; at < size; at++) to[at] = from[at] & mask[at];
}

void flat_mask(const struct flat *flat, const uint8_t *from, uint8_t *to, size_t offset,
               size_t size)
{
    copy_masked(flat->mask + offset, from + offset, to + offset, size);
}

void flat_image(const struct flat *flat, const uint8_t *portable, uint8_t *image)
{
    if (flat->mask)
        flat_mask(flat, portable, image, 0, flat->size);
    else if (image != portable)
        memcpy(image, portable, flat->size);
    clear_empty_optionals(flat, whole(flat), image);
    unify_nans(flat, whole(flat), image);
}

bool flat_image_part(const struct flat *flat, const uint8_t *state, struct byte_range range,
                     uint8_t *part, bool *outside)
{
    size_t size = range.to - range.from;
    memcpy(part, state + range.from, size);
    clear_empty_optionals(flat, range, part);
    bool all_inside =
        move_pointers(flat, range, part, (uintptr_t)state, POINTER_INSIDE, true, outside);
    if (flat->mask) copy_masked(flat->mask + range.from, part, part, size);
    clear_empty_optionals(flat, range, part);
    unify_nans(flat, range, part);
    return all_inside;
}
