/* Matches two layouts' fields by name, and lists the steps from one to the other. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "state/convert_step.h"
#include "state/path.h"
#include "state/value.h"

struct plan {
    struct converter *converter;
    const bool *wanted;
    struct problem *problem;
    uint32_t mergeable; /* the first step that a new copy may join */
    bool in_union;
};

static bool add_step(struct plan *plan, struct step step)
{
    struct converter *converter = plan->converter;
    uint32_t count = step_count(converter);
    struct step *last = count > plan->mergeable ? step_at(converter, count - 1) : NULL;
    if (last && last->kind == STEP_COPY && step.kind == STEP_COPY &&
        last->from_offset + last->size == step.from_offset &&
        last->to_offset + last->size == step.to_offset) {
        last->size += step.size;
        return true;
    }
    step.end = count + 1;
    return buffer_append(&converter->steps, &step, sizeof step) || FAIL_MEMORY(plan->problem);
}

static bool plan_scalar(struct plan *plan, struct step step)
{
    const struct converter *converter = plan->converter;
    const struct field *from = layout_field(converter->from, step.from_field);
    const struct field *to = layout_field(converter->to, step.to_field);
    bool same_shape = from->kind == to->kind && from->size == to->size && !from->bit_size &&
                      !to->bit_size && (from->is_signed == to->is_signed || to->kind != FIELD_INT);
    bool by_meaning = !plan->in_union && (from->kind == FIELD_POINTER ||
                                          (from->enumerator_count && to->enumerator_count));
    if (from->kind == FIELD_FLOAT || to->kind == FIELD_FLOAT)
        by_meaning = !same_shape ||
                     (from->size > 8 && converter->from->big_endian != converter->to->big_endian);
    bool same_order = to->size == 1 || converter->from->big_endian == converter->to->big_endian;
    step.kind = by_meaning ? STEP_VALUE : same_shape && same_order ? STEP_COPY : STEP_BITS;
    step.size = to->size;
    return add_step(plan, step);
}

static bool plan_field(struct plan *plan, struct step step);

static bool plan_array(struct plan *plan, struct step step)
{
    struct converter *converter = plan->converter;
    const struct field *from = layout_field(converter->from, step.from_field);
    const struct field *to = layout_field(converter->to, step.to_field);
    if (from->count > to->count) buffer_append(&converter->only_from, &step.from_field, 4);
    if (to->count > from->count) buffer_append(&converter->only_to, &step.to_field, 4);
    step.kind = STEP_REPEAT;
    step.size = from->count < to->count ? from->count : to->count;
    uint32_t index = step_count(converter);
    uint32_t mergeable = plan->mergeable;
    if (!add_step(plan, step) || !plan_field(plan, (struct step){.from_field = step.from_field + 1,
                                                                 .to_field = step.to_field + 1}))
        return false;
    const struct step *inner = step_at(converter, index + 1);
    if (step_count(converter) == index + 2 && inner->kind == STEP_COPY &&
        inner->size == field_stride(from) && inner->size == field_stride(to)) {
        step.kind = STEP_COPY;
        step.size *= inner->size;
        converter->steps.size = index * sizeof step;
        plan->mergeable = mergeable;
        return add_step(plan, step);
    }
    plan->mergeable = step_at(converter, index)->end = step_count(converter);
    return true;
}

static bool alike(const struct layout *a, uint32_t x, const struct layout *b, uint32_t y)
{
    const struct field *from = layout_field(a, x);
    const struct field *to = layout_field(b, y);
    if (from->kind == FIELD_ARRAY && to->kind == FIELD_ARRAY) return alike(a, x + 1, b, y + 1);
    return from->kind == to->kind || (from->kind <= FIELD_FLOAT && to->kind <= FIELD_FLOAT);
}

static uint32_t find_source(const struct converter *converter, uint32_t parent, uint32_t target)
{
    const char *name = layout_name(converter->to, layout_field(converter->to, target)->name);
    FOR_EACH_MEMBER (member, converter->from, parent) {
        uint32_t own_name = layout_field(converter->from, member)->name;
        if (converter->partner[member] == 0 &&
            strcmp(layout_name(converter->from, own_name), name) == 0 &&
            alike(converter->from, member, converter->to, target))
            return member;
    }
    return 0;
}

static bool plan_members(struct plan *plan, struct step step)
{
    struct converter *converter = plan->converter;
    FOR_EACH_MEMBER (member, converter->to, step.to_field) {
        uint32_t source = find_source(converter, step.from_field, member);
        const struct field *field = layout_field(converter->to, member);
        struct step inner = {.from_field = source,
                             .to_field = member,
                             .from_offset =
                                 step.from_offset + layout_field(converter->from, source)->offset,
                             .to_offset = step.to_offset + field->offset};
        if (source && !plan_field(plan, inner)) return false;
        if (!source && field->size > 0 && (!plan->wanted || plan->wanted[member]))
            buffer_append(&converter->only_to, &member, sizeof member);
    }
    FOR_EACH_MEMBER (member, converter->from, step.from_field)
        if (converter->partner[member] == 0 && layout_field(converter->from, member)->size > 0)
            buffer_append(&converter->only_from, &member, sizeof member);
    return true;
}

static bool plan_union(struct plan *plan, struct step step)
{
    uint32_t first = plan->mergeable = step_count(plan->converter);
    bool consistent = false;
    plan->in_union = true;
    if (!plan_members(plan, step)) return false;
    plan->in_union = false;
    if (!union_is_consistent(plan->converter, step, first, &consistent))
        return FAIL_MEMORY(plan->problem);
    if (consistent) return true;
    bool named = *layout_name(plan->converter->to,
                              layout_field(plan->converter->to, step.to_field)->name) != '\0';
    struct place place = place_of(plan->converter->to, step.to_field + !named, PLACE_ANYWHERE);
    return FAIL(plan->problem, VERDICT_UNUSABLE,
                "the union %s%s is laid out differently in this build, and nothing says which of "
                "its members is live",
                named ? "" : "that holds ", place.path);
}

static bool plan_field(struct plan *plan, struct step step)
{
    const struct field *to = layout_field(plan->converter->to, step.to_field);
    plan->converter->partner[step.from_field] = step.to_field;
    if (plan->wanted && !plan->wanted[step.to_field]) return true;
    if (field_is_scalar(to)) return plan_scalar(plan, step);
    if (to->kind == FIELD_ARRAY) return plan_array(plan, step);
    if (to->kind == FIELD_UNION && !plan->in_union) return plan_union(plan, step);
    return plan_members(plan, step);
}

bool converter_init(struct converter *converter, const struct layout *from, const struct layout *to,
                    const bool *wanted, struct problem *problem)
{
    *converter = (struct converter){.from = from, .to = to};
    converter->partner = calloc(layout_count(from), sizeof *converter->partner);
    struct plan plan = {.converter = converter, .wanted = wanted, .problem = problem};
    bool ok = converter->partner != NULL || FAIL_MEMORY(problem);
    if (ok && !alike(from, 0, to, 0))
        ok = FAIL(problem, VERDICT_UNUSABLE, "the type is of another kind in this build");
    ok = ok && plan_field(&plan, (struct step){0});
    if (ok && (converter->only_from.failed || converter->only_to.failed)) ok = FAIL_MEMORY(problem);
    if (!ok) converter_free(converter);
    return ok;
}

void converter_free(struct converter *converter)
{
    buffer_free(&converter->steps);
    buffer_free(&converter->only_from);
    buffer_free(&converter->only_to);
    free(converter->partner);
    converter->partner = NULL;
}

void converter_name_unmatched(const struct converter *converter, bool in_from, size_t which,
                              char *name, size_t capacity)
{
    const struct layout *layout = in_from ? converter->from : converter->to;
    uint32_t index =
        BUFFER_ITEMS(in_from ? converter->only_from : converter->only_to, uint32_t)[which];
    const struct field *field = layout_field(layout, index);
    const struct field *other = NULL;
    if (in_from && converter->partner[index])
        other = layout_field(converter->to, converter->partner[index]);
    for (uint32_t i = 1; !in_from && i < layout_count(converter->from); i++)
        if (converter->partner[i] == index) other = layout_field(converter->from, i);
    bool nameless = field->kind == FIELD_UNION && !*layout_name(layout, field->name);
    struct place place =
        place_of(layout, index + (nameless && field->end > index + 1), PLACE_ANYWHERE);
    text_copy(name, capacity, place.path);
    /* An array that has a match is listed for the elements past its match's end. */
    if (other && other->count + 1 == field->count)
        text_append(name, capacity, "[%" PRIu32 "]", other->count);
    else if (other)
        text_append(name, capacity, "[%" PRIu32 "..%" PRIu32 "]", other->count, field->count - 1);
}
