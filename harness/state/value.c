#include "state/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "state/flat.h"
#include "state/path.h"

static uint32_t width_of(const struct field *field)
{
    return field->bit_size ? field->bit_size : field->size * 8;
}

/* Where bit `bit` of a field's value lies: its byte, and its mask in that byte. */
static uint32_t locate_bit(const struct layout *layout, const struct field *field, uint32_t bit,
                           uint8_t *mask)
{
    uint32_t position = field->bit_offset + (layout->big_endian ? field->bit_size - 1u - bit : bit);
    *mask = (uint8_t)(layout->big_endian ? 0x80u >> position % 8 : 1u << position % 8);
    return position / 8;
}

/* The index of the byte of this significance. */
static uint32_t byte_at(bool big_endian, uint32_t size, uint32_t significance)
{
    return big_endian ? size - 1 - significance : significance;
}

uint64_t scalar_load(const struct layout *layout, const struct field *field, const uint8_t *bytes)
{
    uint64_t bits = 0;
    uint32_t width = width_of(field);
    uint8_t mask = 0;
    if (field->bit_size) {
        for (uint32_t bit = 0; bit < width; bit++) {
            uint32_t byte = locate_bit(layout, field, bit, &mask);
            if (bytes[byte] & mask) bits |= (uint64_t)1 << bit;
        }
    } else {
        for (uint32_t i = 0; i < field->size && i < 8; i++)
            bits |= (uint64_t)bytes[byte_at(layout->big_endian, field->size, i)] << 8 * i;
    }
    bool extend = field->kind == FIELD_INT && field->is_signed && width > 0 && width < 64;
    if (extend && bits >> (width - 1)) bits |= UINT64_MAX << width;
    return bits;
}

void scalar_store(const struct layout *layout, const struct field *field, uint8_t *bytes,
                  uint64_t bits)
{
    uint8_t mask = 0;
    for (uint32_t bit = 0; bit < field->bit_size; bit++) {
        uint8_t *byte = bytes + locate_bit(layout, field, bit, &mask);
        *byte = (uint8_t)(bits >> bit & 1 ? *byte | mask : *byte & ~mask);
    }
    if (field->bit_size) return;
    for (uint32_t i = 0; i < field->size && i < 8; i++)
        bytes[byte_at(layout->big_endian, field->size, i)] = (uint8_t)(bits >> 8 * i);
}

bool scalar_fits(const struct field *field, uint64_t bits, bool negative)
{
    uint32_t width = width_of(field);
    if (field->kind == FIELD_CHAR) return negative ? ~bits < 128 : bits < 256;
    if (field->kind == FIELD_INT && field->is_signed)
        return (negative ? ~bits : bits) >> (width - 1) == 0;
    return !negative && (width >= 64 || bits >> width == 0);
}

/* A float's bits are, from the top: the sign, the exponent, x87's integer bit, the fraction. */
struct float_shape {
    uint32_t exponent_bits, fraction_bits, exponent_at;
};

static struct float_shape shape_of(uint32_t size)
{
    switch (size) {
    case 2: return (struct float_shape){5, 10, 10};
    case 4: return (struct float_shape){8, 23, 23};
    case 8: return (struct float_shape){11, 52, 52};
    case 10: return (struct float_shape){15, 63, 64};
    default: return (struct float_shape){15, 112, 112};
    }
}

static uint32_t get_bit(bool big_endian, uint32_t size, const uint8_t *bytes, uint32_t bit)
{
    return (uint32_t)bytes[byte_at(big_endian, size, bit / 8)] >> bit % 8 & 1u;
}

static void set_bit(bool big_endian, uint32_t size, uint8_t *bytes, uint32_t bit)
{
    bytes[byte_at(big_endian, size, bit / 8)] |= (uint8_t)(1u << bit % 8);
}

/* For the rare sizes. The value is rounded to a double, but a NaN always comes out as one. */
static double decode_float(bool big_endian, uint32_t size, const uint8_t *bytes)
{
    struct float_shape shape = shape_of(size);
    int exponent = 0;
    int top = (1 << shape.exponent_bits) - 1;
    double fraction = 0;
    for (uint32_t i = 0; i < shape.exponent_bits; i++)
        exponent |= (int)get_bit(big_endian, size, bytes, shape.exponent_at + i) << i;
    for (uint32_t i = 0; i < shape.fraction_bits; i++)
        fraction = (fraction + get_bit(big_endian, size, bytes, i)) / 2;
    double magnitude = exponent == top ? (double)(fraction > 0 ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, 1 - top / 2)
                                       : ldexp(1 + fraction, exponent - top / 2);
    return get_bit(big_endian, size, bytes, size * 8 - 1) ? -magnitude : magnitude;
}

/* rint, for what is not negative. That one would make a game that embeds the recorder link libm. */
static double round_to_even(double real)
{
    if (real >= 0x1p52) return real;
    uint64_t whole = (uint64_t)real;
    double rest = real - (double)whole;
    return (double)(whole + (rest > 0.5 || (rest == 0.5 && whole % 2)));
}

static void encode_float(bool big_endian, uint32_t size, uint8_t *bytes, double real)
{
    struct float_shape shape = shape_of(size);
    int top = (1 << shape.exponent_bits) - 1;
    int exponent = top;
    double fraction = isnan(real) ? 0.5 : 0;
    if (isfinite(real)) {
        double scaled = frexp(fabs(real), &exponent);
        scaled = ldexp(round_to_even(ldexp(scaled, (int)shape.fraction_bits + 1)),
                       -(int)shape.fraction_bits - 1);
        if (scaled >= 1) {
            scaled /= 2;
            exponent++;
        }
        exponent = scaled > 0 ? exponent - 1 + top / 2 : 0;
        fraction = exponent > 0 ? scaled * 2 - 1 : ldexp(scaled, exponent);
        if (exponent >= top) fraction = 0;
        exponent = exponent < 0 ? 0 : exponent > top ? top : exponent;
    }
    memset(bytes, 0, size);
    if (signbit(real)) set_bit(big_endian, size, bytes, size * 8 - 1);
    if (size == 10 && exponent > 0) set_bit(big_endian, size, bytes, shape.fraction_bits);
    for (uint32_t i = 0; i < shape.exponent_bits; i++)
        if (exponent >> i & 1) set_bit(big_endian, size, bytes, shape.exponent_at + i);
    for (uint32_t i = shape.fraction_bits; i-- > 0;) {
        fraction *= 2;
        if (fraction < 1) continue;
        set_bit(big_endian, size, bytes, i);
        fraction -= 1;
    }
}

double float_load(const struct layout *layout, const struct field *field, const uint8_t *bytes)
{
    if (field->size == 4) {
        uint32_t bits = (uint32_t)scalar_load(layout, field, bytes);
        float real = 0;
        memcpy(&real, &bits, sizeof real);
        return (double)real;
    }
    if (field->size == 8) {
        uint64_t bits = scalar_load(layout, field, bytes);
        double real = 0;
        memcpy(&real, &bits, sizeof real);
        return real;
    }
    return decode_float(layout->big_endian, field->size, bytes);
}

void float_store(const struct layout *layout, const struct field *field, uint8_t *bytes,
                 double real)
{
    if (field->size == 4) {
        float narrow = (float)real;
        uint32_t bits = 0;
        memcpy(&bits, &narrow, sizeof bits);
        scalar_store(layout, field, bytes, bits);
    } else if (field->size == 8) {
        uint64_t bits = 0;
        memcpy(&bits, &real, sizeof bits);
        scalar_store(layout, field, bytes, bits);
    } else {
        encode_float(layout->big_endian, field->size, bytes, real);
    }
}

static void unify_nan(bool big_endian, uint32_t size, uint8_t *bytes)
{
    if (size == 4 || size == 8) {
        const struct layout order = {.big_endian = big_endian};
        const struct field field = {.kind = FIELD_FLOAT, .size = size};
        uint64_t infinity = size == 4 ? 0x7f800000u : 0x7ff0000000000000u;
        uint64_t magnitude = scalar_load(&order, &field, bytes) & UINT64_MAX >> (65 - size * 8);
        if (magnitude > infinity) scalar_store(&order, &field, bytes, infinity | infinity >> 1);
    } else if (isnan(decode_float(big_endian, size, bytes))) {
        encode_float(big_endian, size, bytes, fabs((double)NAN));
    }
}

void floats_unify_nans(bool big_endian, uint32_t size, uint8_t *bytes, size_t count, size_t stride)
{
    /* A NaN's top byte has these bits set, and few numbers' do. */
    const uint8_t suspect = size == 2 ? 0x7c : 0x7f;
    const uint32_t top = byte_at(big_endian, size, size - 1);
    for (size_t i = 0; i < count; i++) {
        uint8_t *real = bytes + i * stride;
        if ((real[top] & suspect) == suspect) unify_nan(big_endian, size, real);
    }
}

const char *enumerator_name(const struct layout *layout, const struct field *field, uint64_t bits)
{
    const struct enumerator *enumerators = layout_enumerators(layout, field);
    for (uint32_t i = 0; i < field->enumerator_count; i++)
        if ((uint64_t)enumerators[i].value == bits) return layout_name(layout, enumerators[i].name);
    return NULL;
}

const struct enumerator *enumerator_named(const struct layout *layout, const struct field *field,
                                          const char *name)
{
    const struct enumerator *enumerators = layout_enumerators(layout, field);
    for (uint32_t i = 0; i < field->enumerator_count; i++)
        if (strcmp(layout_name(layout, enumerators[i].name), name) == 0) return &enumerators[i];
    return NULL;
}

/* The fewest digits that read back as the same float. */
static void show_float(struct value *value)
{
    double real = value->real;
    if (!isfinite(real)) {
        text_copy(value->text, sizeof value->text, isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
        return;
    }
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(value->text, sizeof value->text, "%.*g", digits, real);
        double back = strtod(value->text, NULL);
        if (value->size <= 4 ? (float)back == (float)real : back == real) return;
    }
}

static void show_pointer(const struct layout *layout, uint32_t target_size, struct value *value)
{
    uint64_t offset = value->bits - POINTER_INSIDE;
    struct place place;
    value->kind = VALUE_TEXT;
    /* A union's pointer is still an address. */
    if (value->bits < POINTER_INSIDE || offset > layout_field(layout, 0)->size)
        text_copy(value->text, sizeof value->text, value->bits ? "non-null" : "null");
    else if (place_at(layout, (uint32_t)offset, target_size, &place))
        text_append(value->text, sizeof value->text, "&%s", *place.path ? place.path : "state");
    else if (target_size && offset >= target_size &&
             place_at(layout, (uint32_t)offset - target_size, target_size, &place))
        text_append(value->text, sizeof value->text, "&%s + 1", *place.path ? place.path : "state");
    else
        text_append(value->text, sizeof value->text, "state+%" PRIu64, offset);
}

struct value value_read(const struct layout *layout, const struct field *field,
                        const uint8_t *bytes)
{
    struct value value = {.bits = scalar_load(layout, field, bytes)};
    const char *name = enumerator_name(layout, field, value.bits);
    if (field->kind == FIELD_FLOAT) {
        value.kind = VALUE_FLOAT;
        value.size = field->size;
        value.real = float_load(layout, field, bytes);
        show_float(&value);
    } else if (field->kind == FIELD_POINTER) {
        show_pointer(layout, field->target_size, &value);
    } else if (name) {
        value.kind = VALUE_TEXT;
        text_copy(value.text, sizeof value.text, name);
    } else if (field->kind == FIELD_BOOL && value.bits <= 1) {
        value.kind = VALUE_BOOL;
        text_copy(value.text, sizeof value.text, value.bits ? "true" : "false");
    } else if (field->is_signed) {
        if (field->kind == FIELD_CHAR && value.bits >= 128) value.bits -= 256;
        value.kind = VALUE_INT;
        snprintf(value.text, sizeof value.text, "%" PRId64, (int64_t)value.bits);
    } else {
        value.kind = VALUE_UINT;
        snprintf(value.text, sizeof value.text, "%" PRIu64, value.bits);
    }
    return value;
}

struct value value_of_text(const char *text, size_t size)
{
    struct value value = {.kind = VALUE_TEXT};
    size_t kept = size < sizeof value.text ? size : sizeof value.text - 4;
    memcpy(value.text, text, kept);
    if (kept < size) text_append(value.text, sizeof value.text, "...");
    return value;
}

struct value value_missing(void)
{
    return (struct value){.kind = VALUE_MISSING, .text = "missing"};
}
