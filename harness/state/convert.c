#include "state/convert.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "state/convert_step.h"
#include "state/flat.h"
#include "state/path.h"
#include "state/value.h"

struct pass {
    const struct converter *converter;
    const uint8_t *from;
    uint8_t *to;
    struct misfit *misfit;
    bool fits;
};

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

bool union_is_consistent(const struct converter *converter, struct step whole, uint32_t first,
                         bool *consistent)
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
