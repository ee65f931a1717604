#include "debuginfo/scalar.h"

#include <dwarf.h>
#include <string.h>

#include "base/limits.h"
#include "debuginfo/die.h"
#include "debuginfo/type.h"

enum { X87_SIZE = 10 };

static uint64_t encoding_of(Dwarf_Die *type)
{
    uint64_t encoding = 0;
    die_number(type, DW_AT_encoding, &encoding);
    return encoding;
}

static bool is_signed_encoding(uint64_t encoding)
{
    return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

static bool enum_is_signed(const struct debuginfo *info, Dwarf_Die *type)
{
    struct problem ignored;
    Dwarf_Die underlying;
    if (die_follow(type, DW_AT_type, &underlying) && type_resolve(info, &underlying, &ignored))
        return is_signed_encoding(encoding_of(&underlying));
    /* DWARF 2 has no underlying type. */
    for (Dwarf_Die enumerator = die_first_child(type); enumerator.addr;
         enumerator = die_next(enumerator)) {
        Dwarf_Attribute value;
        Dwarf_Sword number = 0;
        if (dwarf_attr(&enumerator, DW_AT_const_value, &value) &&
            dwarf_hasform(&value, DW_FORM_sdata) && dwarf_formsdata(&value, &number) == 0 &&
            number < 0)
            return true;
    }
    return false;
}

bool scalar_classify_bits(const struct debuginfo *info, Dwarf_Die *type, struct field *field)
{
    field->kind = FIELD_INT;
    if (dwarf_tag(type) == DW_TAG_enumeration_type) {
        field->is_signed = enum_is_signed(info, type);
        return true;
    }
    uint64_t encoding = encoding_of(type);
    field->is_signed = is_signed_encoding(encoding);
    if (encoding == DW_ATE_boolean) field->kind = FIELD_BOOL;
    return field->is_signed || encoding == DW_ATE_boolean || encoding == DW_ATE_unsigned ||
           encoding == DW_ATE_unsigned_char || encoding == DW_ATE_UTF;
}

/* The bytes that hold the value, or 0 if its format is not one that a field can have. DWARF gives
 * only a size, so the name and the machine must tell formats of one size apart. */
static uint32_t float_size(const struct debuginfo *info, Dwarf_Die *type, uint32_t size)
{
    const char *name = die_name(type);
    unsigned machine = info->header.e_machine;
    if (size == 4 || size == 8) return size;
    if (size == 2) return strstr(name, "bf16") ? 0 : size;
    if (size == 16 && strstr(name, "loat128")) return size;
    if (machine == EM_386 || machine == EM_X86_64) {
        if (strstr(die_producer(type), "-mlong-double-128")) return size == 16 ? size : 0;
        /* clang calls every complex type "complex", so a half of 16 bytes could be either. */
        return size == 12 || (size == 16 && strcmp(name, "complex") != 0) ? X87_SIZE : 0;
    }
    bool is_pair_of_doubles = machine == EM_PPC || machine == EM_PPC64;
    return size == 16 && !is_pair_of_doubles ? size : 0;
}

bool scalar_is_complex(Dwarf_Die *type)
{
    return encoding_of(type) == DW_ATE_complex_float;
}

bool scalar_classify(const struct debuginfo *info, Dwarf_Die *type, uint32_t size,
                     struct field *field)
{
    if (encoding_of(type) == DW_ATE_float || scalar_is_complex(type)) {
        field->kind = FIELD_FLOAT;
        field->size = float_size(info, type, size);
        return field->size > 0;
    }
    field->size = size;
    if (!scalar_classify_bits(info, type, field)) return false;
    if (size == 1 && strcmp(die_name(type), "char") == 0) field->kind = FIELD_CHAR;
    return size == 1 || size == 2 || size == 4 || size == 8;
}

bool scalar_add_enumerators(Dwarf_Die *type, struct layout *layout, struct problem *problem)
{
    bool is_signed = layout_field(layout, layout_count(layout) - 1)->is_signed;
    int size = dwarf_bytesize(type);
    for (Dwarf_Die enumerator = die_first_child(type); enumerator.addr;
         enumerator = die_next(enumerator)) {
        uint64_t value = 0;
        if (dwarf_tag(&enumerator) != DW_TAG_enumerator ||
            !die_number(&enumerator, DW_AT_const_value, &value))
            continue;
        if (size > 0 && size < 8) {
            uint64_t top_bit = (uint64_t)1 << (size * 8 - 1);
            value &= top_bit * 2 - 1;
            if (is_signed) value = (value ^ top_bit) - top_bit;
        }
        if (BUFFER_COUNT(layout->enumerators, struct enumerator) >= MAX_ENUMERATORS)
            return FAIL(problem, VERDICT_UNUSABLE, "the type has over %u enumerators",
                        MAX_ENUMERATORS);
        if (!layout_add_enumerator(layout, die_name(&enumerator), (int64_t)value))
            return FAIL_MEMORY(problem);
    }
    return true;
}
