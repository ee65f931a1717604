#include "scenario/field_json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/limits.h"
#include "base/text.h"
#include "state/value.h"

/* One item on its way into one field. */
struct conversion {
    const struct json_check *check;
    const struct layout *layout;
    const struct field *field;
    const cJSON *item;
};

struct integer {
    uint64_t bits;
    bool negative;
};

static bool refuse_integer(const struct conversion *conversion)
{
    const struct field *field = conversion->field;
    if (field->kind == FIELD_BOOL)
        return JSON_REFUSE(conversion->check, conversion->item, "true or false");

    uint32_t width = field->bit_size ? field->bit_size : field->size * 8;
    uint64_t highest = UINT64_MAX >> (64 - width);
    int64_t lowest = field->kind == FIELD_CHAR ? INT8_MIN : 0;
    if (field->kind == FIELD_INT && field->is_signed) {
        highest >>= 1;
        lowest = (int64_t)~highest;
    }
    char wanted[VALUE_TEXT_SIZE];
    snprintf(wanted, sizeof wanted, "%sa whole number from %" PRId64 " to %" PRIu64,
             field->enumerator_count ? "a name or " : "", lowest, highest);
    return JSON_REFUSE(conversion->check, conversion->item, wanted);
}

static bool refuse_name(const struct conversion *conversion, const char *word)
{
    enum { NAMES_LISTED = 12 };
    const struct field *field = conversion->field;
    const struct enumerator *enumerators = layout_enumerators(conversion->layout, field);
    if (!enumerators) return refuse_integer(conversion);

    struct suggestion suggestion = {.word = word};
    char names[MESSAGE_SIZE / 2] = "";
    for (uint32_t i = 0; i < field->enumerator_count; i++) {
        const char *name = layout_name(conversion->layout, enumerators[i].name);
        suggestion_offer(&suggestion, name);
        if (i <= NAMES_LISTED)
            text_append(names, sizeof names, "%s%s", i ? ", " : "",
                        i < NAMES_LISTED ? name : "...");
    }
    if (suggestion.best)
        return JSON_FAIL(conversion->check, conversion->item,
                         "there is no value \"%s\" (did you mean \"%s\"?)", word, suggestion.best);
    return JSON_FAIL(conversion->check, conversion->item,
                     "there is no value \"%s\" (there are: %s)", word, names);
}

/* By its whole name, or else in any case and without its prefix (fire for BUTTON_FIRE), if only
 * one fits. */
static const struct enumerator *find_enumerator(const struct conversion *conversion,
                                                const char *word)
{
    const struct field *field = conversion->field;
    const struct enumerator *enumerators = layout_enumerators(conversion->layout, field);
    const struct enumerator *found = enumerator_named(conversion->layout, field, word);
    if (found) return found;
    for (uint32_t i = 0; i < field->enumerator_count; i++) {
        const char *name = layout_name(conversion->layout, enumerators[i].name);
        if (!*word || strlen(name) < strlen(word)) continue;
        const char *ending = name + strlen(name) - strlen(word);
        if ((ending > name && ending[-1] != '_') || strcasecmp(ending, word) != 0) continue;
        if (found) return NULL;
        found = &enumerators[i];
    }
    return found;
}

/* Adds the bits of a name, or of a decimal or 0x number. */
static bool add_word(const struct conversion *conversion, const char *word, struct integer *integer)
{
    uint64_t magnitude = 0;
    bool minus = word[0] == '-';
    if (text_to_u64(word + minus, &magnitude)) {
        if (minus && magnitude > (uint64_t)INT64_MAX + 1) return refuse_integer(conversion);
        integer->bits |= minus ? 0 - magnitude : magnitude;
        integer->negative |= minus && magnitude > 0;
        return true;
    }
    const struct enumerator *enumerator = find_enumerator(conversion, word);
    if (!enumerator) return refuse_name(conversion, word);
    integer->bits |= (uint64_t)enumerator->value;
    integer->negative |= conversion->field->is_signed && enumerator->value < 0;
    return true;
}

/* Reads "FIRE", "0x30" or "FIRE | USE". */
static bool read_words(const struct conversion *conversion, struct integer *integer)
{
    for (const char *at = conversion->item->valuestring;; at++) {
        char word[MAX_NAME_SIZE + 1];
        at += strspn(at, " ");
        size_t length = strcspn(at, "| ");
        if (length > MAX_NAME_SIZE) return refuse_integer(conversion);
        text_copy(word, length + 1, at);
        if (!add_word(conversion, word, integer)) return false;
        at += length;
        at += strspn(at, " ");
        if (*at != '|') return !*at || refuse_name(conversion, conversion->item->valuestring);
    }
}

static bool read_integer(const struct conversion *conversion, struct integer *integer)
{
    const cJSON *item = conversion->item;
    int64_t below_zero = 0;
    if (cJSON_IsBool(item)) {
        /* A signed bit-field of one bit holds 0 and -1. */
        integer->negative = cJSON_IsTrue(item) && !scalar_fits(conversion->field, 1, false);
        integer->bits = integer->negative ? UINT64_MAX : (uint64_t)cJSON_IsTrue(item);
    } else if (cJSON_IsString(item)) {
        if (conversion->field->kind != FIELD_CHAR || strlen(item->valuestring) != 1)
            return read_words(conversion, integer);
        integer->bits = (unsigned char)item->valuestring[0];
    } else if (!json_u64(item, &integer->bits)) {
        if (!json_i64(item, &below_zero)) return refuse_integer(conversion);
        *integer = (struct integer){(uint64_t)below_zero, true};
    }
    return true;
}

static bool store_integer(const struct conversion *conversion, uint8_t *bytes)
{
    const struct field *field = conversion->field;
    struct integer integer = {0};
    if (!read_integer(conversion, &integer)) return false;
    if (!scalar_fits(field, integer.bits, integer.negative) ||
        (field->kind == FIELD_BOOL && integer.bits > 1))
        return refuse_integer(conversion);
    scalar_store(conversion->layout, field, bytes, integer.bits);
    return true;
}

static bool store_float(const struct conversion *conversion, uint8_t *bytes)
{
    static const struct {
        const char *name;
        double value;
    } specials[] = {{"nan", (double)NAN}, {"inf", (double)INFINITY}, {"-inf", (double)-INFINITY}};
    const char *text = cJSON_GetStringValue(conversion->item);
    for (size_t i = 0; text && i < sizeof specials / sizeof *specials; i++) {
        if (strcmp(text, specials[i].name) != 0) continue;
        float_store(conversion->layout, conversion->field, bytes, specials[i].value);
        return true;
    }
    double real = 0;
    if (json_real(conversion->item, &real)) {
        float_store(conversion->layout, conversion->field, bytes, real);
        if (isfinite(float_load(conversion->layout, conversion->field, bytes))) return true;
    }
    char wanted[VALUE_TEXT_SIZE];
    snprintf(wanted, sizeof wanted, "a number that a %" PRIu32 "-bit float can hold",
             conversion->field->size * 8);
    return JSON_REFUSE(conversion->check, conversion->item, wanted);
}

bool field_from_json(const struct json_check *check, const struct layout *layout,
                     const struct field *field, const cJSON *item, uint8_t *bytes)
{
    const struct conversion conversion = {check, layout, field, item};
    if (field->kind == FIELD_POINTER)
        return JSON_FAIL(check, item, "this field is a pointer, which a file can give no value");
    return field->kind == FIELD_FLOAT ? store_float(&conversion, bytes)
                                      : store_integer(&conversion, bytes);
}
