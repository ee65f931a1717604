#include "state/convert.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "state/flat.h"
#include "state/path.h"
#include "state/value.h"

enum step_kind {
    STEP_COPY,
    STEP_BITS,   /* an integer, or whatever is in a union */
    STEP_VALUE,  /* a scalar by its meaning: an enumerator, a float, a pointer */
    STEP_REPEAT, /* the steps up to `end`, for each element of an array */
};

/* Offsets count from the start of the innermost repeated element, or of the root. */
struct step {
    enum step_kind kind;
    uint32_t from_field, to_field;
    uint32_t from_offset, to_offset;
    uint32_t size; /* bytes to copy, or elements to repeat */
    uint32_t end;
};

struct pass {
    const struct converter *converter;
    const uint8_t *from;
    uint8_t *to;
    struct misfit *misfit;
    bool fits;
};

static struct step *step_at(const struct converter *converter, size_t index)
{
    return BUFFER_ITEMS(converter->steps, struct step) + index;
}

static uint32_t step_count(const struct converter *converter)
{
    return (uint32_t)BUFFER_COUNT(converter->steps, struct step);
}

/* Finds in `to` the spot that lies `offset` bytes into a field of `from`, and adds it to `result`.
 * Several fields start at one address, so the one meant is the one with the target's size. */
static bool follow(const struct converter *converter, uint32_t index, uint32_t offset,
                   uint32_t target_size, bool exact, uint64_t *result)
{
    const struct field *field = layout_field(converter->from, index);
    const struct field *partner = layout_field(converter->to, converter->partner[index]);
    if (index > 0 && converter->partner[index] == 0) return false;
    *result += partner->offset;
    if (offset == 0 && (exact ? field->size == target_size : field->kind != FIELD_ARRAY))
        return true;
    if (field_is_scalar(field) || field->kind == FIELD_UNION) {
        *result += offset;
        return !exact;
    }
    if (field->kind == FIELD_ARRAY) {
        uint32_t stride = field_stride(field);
        if (stride == 0 || offset / stride >= partner->count) return false;
        *result += offset / stride * field_stride(partner);
        return follow(converter, index + 1, offset % stride, target_size, exact, result);
    }
    FOR_EACH_MEMBER (member, converter->from, index) {
        const struct field *inner = layout_field(converter->from, member);
        if (offset - inner->offset < inner->size)
            return follow(converter, member, offset - inner->offset, target_size, exact, result);
    }
    return false;
}

static bool ends_array(const struct layout *layout, uint32_t offset, uint32_t element_size)
{
    struct place last;
    return place_at(layout, offset - element_size, element_size, &last) && last.field > 0 &&
           layout_field(layout, last.field - 1)->kind == FIELD_ARRAY;
}

static bool convert_pointer(const struct converter *converter, const struct field *from,
                            const struct field *to, uint64_t *bits)
{
    if (*bits < POINTER_INSIDE) return true;
    uint32_t offset = (uint32_t)(*bits - POINTER_INSIDE);
    uint32_t size = from->target_size;
    for (int turn = 0; turn < 2 && size > 0; turn++) {
        /* One past an array's end is its last element, and a step further. */
        bool past_end = (turn == 0) == converter->prefers_array_end;
        *bits = POINTER_INSIDE + (past_end ? (uint64_t)to->target_size : 0);
        if (past_end && (offset < size || !ends_array(converter->from, offset, size))) continue;
        if (follow(converter, 0, past_end ? offset - size : offset, size, true, bits)) return true;
    }
    *bits = POINTER_INSIDE;
    return follow(converter, 0, offset, 0, false, bits);
}

/* An enumerator keeps its name, not its number. One that was only renamed keeps its number. */
static bool convert_enumerator(const struct converter *converter, const struct field *from,
                               const struct field *to, uint64_t *bits)
{
    const char *name = enumerator_name(converter->from, from, *bits);
    const struct enumerator *same = name ? enumerator_named(converter->to, to, name) : NULL;
    if (same) {
        *bits = (uint64_t)same->value;
        return true;
    }
    const char *other = enumerator_name(converter->to, to, *bits);
    return !(other && enumerator_named(converter->from, from, other)) &&
           scalar_fits(to, *bits, from->is_signed && (int64_t)*bits < 0);
}

static bool convert_real(const struct converter *converter, const struct field *from,
                         const uint8_t *source, const struct field *to, uint8_t *target)
{
    const double limit = 9007199254740992.0; /* integers up to here are exact as doubles */
    uint64_t bits = scalar_load(converter->from, from, source);
    double real = from->kind == FIELD_FLOAT ? float_load(converter->from, from, source)
                  : from->is_signed         ? (double)(int64_t)bits
                                            : (double)bits;
    if (to->kind == FIELD_FLOAT) {
        float_store(converter->to, to, target, real);
        if (from->kind != FIELD_FLOAT && fabs(real) >= limit) return false;
        if (from->size > 8) {
            /* It went through a double, which must have held all of it. */
            uint8_t back[16];
            float_store(converter->from, from, back, real);
            if (!isnan(real) && memcmp(back, source, from->size) != 0) return false;
        }
        return isnan(real) || float_load(converter->to, to, target) == real;
    }
    bits = fabs(real) < limit ? (uint64_t)(int64_t)real : 0;
    scalar_store(converter->to, to, target, bits);
    return (double)(int64_t)bits == real && scalar_fits(to, bits, real < 0);
}

static bool convert_scalar(const struct converter *converter, const struct step *step,
                           const uint8_t *source, uint8_t *target)
{
    const struct field *from = layout_field(converter->from, step->from_field);
    const struct field *to = layout_field(converter->to, step->to_field);
    uint64_t bits = scalar_load(converter->from, from, source);
    bool fits = false;
    if (step->kind == STEP_BITS)
        fits = (from->kind == FIELD_CHAR && to->size == 1) || to->kind == FIELD_FLOAT ||
               scalar_fits(to, bits, from->is_signed && (int64_t)bits < 0);
    else if (from->kind == FIELD_POINTER)
        fits = convert_pointer(converter, from, to, &bits);
    else if (from->kind == FIELD_FLOAT || to->kind == FIELD_FLOAT)
        return convert_real(converter, from, source, to, target);
    else
        fits = convert_enumerator(converter, from, to, &bits);
    scalar_store(converter->to, to, target, bits);
    return fits;
}

static void run_steps(struct pass *pass, uint32_t first, uint32_t end, uint32_t from_base,
                      uint32_t to_base)
{
    const struct converter *converter = pass->converter;
    for (uint32_t index = first; index < end; index = step_at(converter, index)->end) {
        const struct step *step = step_at(converter, index);
        uint32_t from = from_base + step->from_offset;
        uint32_t to = to_base + step->to_offset;
        if (step->kind == STEP_COPY) {
            memcpy(pass->to + to, pass->from + from, step->size);
        } else if (step->kind == STEP_REPEAT) {
            uint32_t from_stride = field_stride(layout_field(converter->from, step->from_field));
            uint32_t to_stride = field_stride(layout_field(converter->to, step->to_field));
            for (uint32_t i = 0; i < step->size; i++)
                run_steps(pass, index + 1, step->end, from + i * from_stride, to + i * to_stride);
        } else if (!convert_scalar(converter, step, pass->from + from, pass->to + to)) {
            if (pass->fits)
                *pass->misfit = (struct misfit){step->from_field, from, step->to_field, to};
            pass->fits = false;
        }
    }
}

bool converter_run(const struct converter *converter, const uint8_t *from, uint8_t *to,
                   struct misfit *misfit)
{
    struct pass pass = {converter, from, to, misfit, true};
    run_steps(&pass, 0, step_count(converter), 0, 0);
    return pass.fits;
}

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

/* Nothing says which member of a union is live, so all must move its bytes alike. That holds if,
 * on random bytes, no member's steps undo another's. */
static bool union_is_consistent(const struct converter *converter, struct step whole,
                                uint32_t first, bool *consistent)
{
    size_t from_size = whole.from_offset + layout_field(converter->from, whole.from_field)->size;
    size_t to_size = whole.to_offset + layout_field(converter->to, whole.to_field)->size;
    uint8_t *from = calloc(from_size + 2 * to_size + 1, 1);
    if (!from) return false;
    struct misfit misfit;
    struct pass pass = {converter, from, from + from_size, &misfit, true};
    uint8_t *settled = pass.to + to_size;
    uint64_t seed = 1;
    for (int trial = 0; trial < 16 && pass.fits; trial++) {
        for (size_t i = whole.from_offset; i < from_size; i++)
            from[i] = (uint8_t)random_next(&seed);
        run_steps(&pass, first, step_count(converter), 0, 0);
        memcpy(settled, pass.to, to_size);
        for (uint32_t i = first; i < step_count(converter); i = step_at(converter, i)->end) {
            run_steps(&pass, i, step_at(converter, i)->end, 0, 0);
            if (memcmp(settled, pass.to, to_size) != 0) pass.fits = false;
        }
    }
    free(from);
    *consistent = pass.fits;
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
