#include "scenario/input_roll.h"

#include <fnmatch.h>
#include <string.h>

#include "base/random.h"
#include "state/value.h"

/* Each draw is a statement of its own: compilers differ in the order that they evaluate operands,
 * and a seed must give the same inputs whichever built simctl. */

static uint64_t roll_bit(uint64_t *random, uint32_t width)
{
    return (uint64_t)1 << random_below(random, width);
}

/* Nothing says whether an unsigned field is buttons or a number, so it gets both. */
static uint64_t roll_unsigned(uint64_t *random, uint32_t width)
{
    uint64_t all = UINT64_MAX >> (64 - width);
    uint64_t percent = random_below(random, 100);
    if (width == 1) return percent < 35;
    if (percent < 30) return 0;
    if (percent < 65) return roll_bit(random, width);
    if (percent < 80) {
        uint64_t chord = 0;
        for (uint64_t fingers = 2 + random_below(random, 2); fingers > 0; fingers--)
            chord |= roll_bit(random, width);
        return chord;
    }
    if (percent < 88) return random_below(random, 16) & all;
    return percent < 98 ? random_next(random) & all : all;
}

/* A signed field is a stick. Only the low `width` bits of the result count. */
static uint64_t roll_signed(uint64_t *random, uint32_t width)
{
    uint64_t highest = UINT64_MAX >> (64 - width) >> 1;
    uint64_t percent = random_below(random, 100);
    if (percent < 25) return 0;
    if (percent < 45) return highest;
    if (percent < 60) return 0 - highest;
    if (percent < 65) return ~highest;
    if (percent < 75) return percent % 2 ? 1 : UINT64_MAX;
    return random_next(random);
}

static double roll_real(uint64_t *random)
{
    enum { STEPS = 1000 };
    uint64_t percent = random_below(random, 100);
    if (percent < 25) return 0;
    if (percent < 65) return percent % 2 ? 1 : -1;
    return ((double)random_below(random, 2 * STEPS + 1) - STEPS) / STEPS;
}

/* Leaves out a last enumerator such as WEAPON_COUNT, which counts the others and is no value. */
static uint32_t count_values(const struct layout *layout, const struct field *field)
{
    static const char *const counters[] = {"*_count", "count", "num_*", "*_max", "max_*"};
    uint32_t last = field->enumerator_count - 1;
    const struct enumerator *enumerator = &layout_enumerators(layout, field)[last];
    if (last == 0 || enumerator->value != (int64_t)last) return field->enumerator_count;
    for (size_t i = 0; i < sizeof counters / sizeof *counters; i++)
        if (fnmatch(counters[i], layout_name(layout, enumerator->name), FNM_CASEFOLD) == 0)
            return last;
    return field->enumerator_count;
}

/* Is the enum a set of buttons? With only a few values, single bits could be chance. */
static bool is_flags(const struct layout *layout, const struct field *field)
{
    enum { FEWEST_FLAGS = 4 };
    const struct enumerator *enumerators = layout_enumerators(layout, field);
    uint32_t flags = 0;
    for (uint32_t i = 0; i < field->enumerator_count; i++) {
        uint64_t bits = (uint64_t)enumerators[i].value;
        if (bits & (bits - 1)) return false;
        flags += bits != 0;
    }
    return flags >= FEWEST_FLAGS;
}

static uint64_t roll_enum(const struct layout *layout, const struct field *field, uint64_t *random)
{
    static const uint8_t flags_held[] = {0, 0, 0, 1, 1, 1, 1, 2, 2, 3};
    const struct enumerator *enumerators = layout_enumerators(layout, field);
    uint32_t count = count_values(layout, field);
    uint32_t picks =
        is_flags(layout, field) ? flags_held[random_below(random, sizeof flags_held)] : 1;
    uint64_t bits = 0;
    for (; picks > 0; picks--) bits |= (uint64_t)enumerators[random_below(random, count)].value;
    return bits;
}

static void roll_scalar(const struct layout *layout, const struct field *field, uint64_t *random,
                        uint8_t *bytes)
{
    uint32_t width = field->bit_size ? field->bit_size : field->size * 8;
    if (field->kind == FIELD_FLOAT)
        float_store(layout, field, bytes, roll_real(random));
    else if (field->kind == FIELD_BOOL)
        scalar_store(layout, field, bytes, roll_unsigned(random, 1));
    else if (field->enumerator_count > 0)
        scalar_store(layout, field, bytes, roll_enum(layout, field, random));
    else if (field->is_signed || field->kind == FIELD_CHAR)
        scalar_store(layout, field, bytes, roll_signed(random, width));
    else
        scalar_store(layout, field, bytes, roll_unsigned(random, width));
}

/* An array of chars is a string, so it always keeps a NUL. */
static void roll_text(uint32_t size, uint64_t *random, uint8_t *bytes)
{
    memset(bytes, 0, size);
    uint64_t length = random_below(random, size);
    for (uint64_t i = 0; i < length; i++) bytes[i] = (uint8_t)(' ' + random_below(random, 95));
}

struct rolling {
    const struct layout *layout;
    uint32_t one_in;
    uint64_t *random;
};

static void roll_field(const struct rolling *rolling, uint32_t index, uint8_t *bytes);

/* One member at a time is live. None is, if another could be read as a pointer. */
static void roll_union(const struct rolling *rolling, uint32_t index, uint8_t *bytes)
{
    const struct layout *layout = rolling->layout;
    const struct field *field = layout_field(layout, index);
    for (uint32_t inner = index; inner < field->end; inner++)
        if (layout_field(layout, inner)->kind == FIELD_POINTER) return;
    uint32_t chosen = 0;
    uint32_t seen = 0;
    FOR_EACH_MEMBER (member, layout, index)
        if (random_below(rolling->random, ++seen) == 0) chosen = member;
    if (seen == 0) return;
    const struct rolling whole = {layout, 1, rolling->random};
    memset(bytes, 0, field->size);
    roll_field(&whole, chosen, bytes + layout_field(layout, chosen)->offset);
}

static void roll_field(const struct rolling *rolling, uint32_t index, uint8_t *bytes)
{
    const struct layout *layout = rolling->layout;
    const struct field *field = layout_field(layout, index);
    if (field->kind == FIELD_STRUCT) {
        FOR_EACH_MEMBER (member, layout, index)
            roll_field(rolling, member, bytes + layout_field(layout, member)->offset);
    } else if (field->kind == FIELD_ARRAY && layout_field(layout, index + 1)->kind != FIELD_CHAR) {
        for (uint32_t i = 0; i < field->count; i++)
            roll_field(rolling, index + 1, bytes + i * field_stride(field));
    } else if (field->kind != FIELD_POINTER &&
               random_below(rolling->random, rolling->one_in) == 0) {
        if (field->kind == FIELD_UNION)
            roll_union(rolling, index, bytes);
        else if (field->kind == FIELD_ARRAY)
            roll_text(field->size, rolling->random, bytes);
        else
            roll_scalar(layout, field, rolling->random, bytes);
    }
}

void input_roll(const struct layout *layout, uint32_t size, uint32_t one_in, uint64_t *random,
                uint8_t *input)
{
    if (layout_count(layout) > 0) {
        const struct rolling rolling = {layout, one_in, random};
        roll_field(&rolling, 0, input);
        return;
    }
    for (uint32_t i = 0; i < size; i++) {
        if (random_below(random, one_in) != 0) continue;
        bool as_stick = random_below(random, 3) == 0;
        input[i] = (uint8_t)(as_stick ? roll_signed(random, 8) : roll_unsigned(random, 8));
    }
}

static void rest_field(const struct layout *layout, uint32_t index, uint8_t *bytes)
{
    const struct field *field = layout_field(layout, index);
    if (field->kind == FIELD_STRUCT) {
        FOR_EACH_MEMBER (member, layout, index)
            rest_field(layout, member, bytes + layout_field(layout, member)->offset);
    } else if (field->kind == FIELD_ARRAY) {
        for (uint32_t i = 0; i < field->count; i++)
            rest_field(layout, index + 1, bytes + i * field_stride(field));
    } else if (field->enumerator_count > 0 && !enumerator_name(layout, field, 0) &&
               !is_flags(layout, field)) {
        scalar_store(layout, field, bytes, (uint64_t)layout_enumerators(layout, field)->value);
    }
}

void input_rest(const struct layout *layout, uint8_t *input)
{
    if (layout_count(layout) > 0) rest_field(layout, 0, input);
}
