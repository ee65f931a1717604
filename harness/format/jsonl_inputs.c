#include "format/jsonl_inputs.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "state/value.h"

/* Holds an input whose type has no members. */
#define WHOLE_VALUE_KEY "value"

enum {
    MOST_NAMED_FIELDS = 4096, /* names are searched one by one */
    LONGEST_ESCAPE = 6,
    LONGEST_NUMBER = 40 /* with the punctuation around it */
};

static bool has_members(const struct field *field)
{
    return field->kind == FIELD_STRUCT || field->kind == FIELD_UNION;
}

static bool is_anonymous(const struct layout *layout, const struct field *field)
{
    return has_members(field) && layout_name(layout, field->name)[0] == '\0';
}

/* An upper bound, as a double so that nested arrays cannot overflow it. */
static double longest_spelling(const struct layout *layout, uint32_t index)
{
    const struct field *field = layout_field(layout, index);
    const struct enumerator *enumerators = layout_enumerators(layout, field);
    size_t longest_value = 0;
    for (uint32_t i = 0; i < field->enumerator_count; i++) {
        size_t length = strlen(layout_name(layout, enumerators[i].name));
        if (length > longest_value) longest_value = length;
    }
    size_t name = strlen(layout_name(layout, field->name));
    double size = (double)((name + longest_value) * LONGEST_ESCAPE + LONGEST_NUMBER);
    FOR_EACH_MEMBER (member, layout, index)
        size += longest_spelling(layout, member) * (field->kind == FIELD_ARRAY ? field->count : 1);
    return size;
}

bool input_speller_init(struct input_speller *speller, const struct header *header)
{
    const struct layout *layout = &header->input_layout;
    memset(speller, 0, sizeof *speller);
    speller->header = header;
    speller->has_names = layout_count(layout) > 0 && layout_count(layout) <= MOST_NAMED_FIELDS &&
                         longest_spelling(layout, 0) * header->players * 2 <= MAX_JSON_SIZE;
    return seats_init(&speller->seats, header);
}

/* Reading */

static bool take_field(const struct json_check *check, const struct layout *layout, uint32_t index,
                       const cJSON *item, uint8_t *bytes);

static bool take_float(const struct json_check *check, const struct layout *layout,
                       const struct field *field, const cJSON *item, uint8_t *bytes)
{
    double real = 0;
    if (!json_double(item, &real)) return JSON_REFUSE(check, item, "a number");
    float_store(layout, field, bytes, real);
    return isfinite(float_load(layout, field, bytes)) ||
           JSON_REFUSE(check, item, "a number that fits the field");
}

static bool refuse_enumerator(const struct json_check *check, const struct layout *layout,
                              const struct field *field, const cJSON *item)
{
    const struct enumerator *enumerators = layout_enumerators(layout, field);
    char wanted[MESSAGE_SIZE / 2] = "a number, or one of";
    for (uint32_t i = 0; i < field->enumerator_count; i++)
        text_append(wanted, sizeof wanted, "%s %s", i > 0 ? "," : "",
                    layout_name(layout, enumerators[i].name));
    return JSON_REFUSE(check, item, wanted);
}

static bool take_integer(const struct json_check *check, const struct layout *layout,
                         const struct field *field, const cJSON *item, uint8_t *bytes)
{
    uint64_t bits = 0;
    int64_t negative = 0;
    bool fits = true;
    if (cJSON_IsString(item) && field->enumerator_count > 0) {
        const struct enumerator *named = enumerator_named(layout, field, item->valuestring);
        if (!named) return refuse_enumerator(check, layout, field, item);
        bits = (uint64_t)named->value;
    } else if (cJSON_IsBool(item)) {
        bits = cJSON_IsTrue(item) ? 1 : 0;
    } else if (json_u64(item, &bits)) {
        fits = scalar_fits(field, bits, false);
    } else {
        fits = json_i64(item, &negative) && scalar_fits(field, (uint64_t)negative, true);
        bits = (uint64_t)negative;
    }
    if (!fits) return JSON_REFUSE(check, item, "a whole number that fits the field");
    scalar_store(layout, field, bytes, bits);
    return true;
}

static bool take_array(const struct json_check *check, const struct layout *layout, uint32_t index,
                       const cJSON *list, uint8_t *bytes)
{
    const struct field *array = layout_field(layout, index);
    const cJSON *item = NULL;
    size_t taken = 0;
    if (!json_check_list(check, list)) return false;
    cJSON_ArrayForEach (item, list) {
        if (taken == array->count)
            return JSON_FAIL(check, list, "the array has only %" PRIu32 " elements", array->count);
        if (!take_field(check, layout, index + 1, item, bytes + taken++ * field_stride(array)))
            return false;
    }
    return true;
}

/* Returns 0, the root, if there is none. Looks into members that have no name of their own. */
static uint32_t find_member(const struct layout *layout, uint32_t parent, const char *name,
                            uint32_t *offset)
{
    FOR_EACH_MEMBER (member, layout, parent) {
        const struct field *field = layout_field(layout, member);
        uint32_t found = strcmp(layout_name(layout, field->name), name) == 0 ? member : 0;
        if (is_anonymous(layout, field)) found = find_member(layout, member, name, offset);
        if (found == 0) continue;
        *offset += field->offset;
        return found;
    }
    return 0;
}

static bool refuse_member(const struct json_check *check, const struct layout *layout,
                          uint32_t parent, const cJSON *item)
{
    struct suggestion suggestion = {.word = item->string};
    FOR_EACH_MEMBER (member, layout, parent)
        suggestion_offer(&suggestion, layout_name(layout, layout_field(layout, member)->name));
    if (!suggestion.best) return JSON_FAIL(check, item, "the input has no such field");
    return JSON_FAIL(check, item, "the input has no such field (did you mean \"%s\"?)",
                     suggestion.best);
}

static bool take_field(const struct json_check *check, const struct layout *layout, uint32_t index,
                       const cJSON *item, uint8_t *bytes)
{
    const struct field *field = layout_field(layout, index);
    if (field->kind == FIELD_FLOAT) return take_float(check, layout, field, item, bytes);
    if (field->kind == FIELD_ARRAY) return take_array(check, layout, index, item, bytes);
    if (!has_members(field)) return take_integer(check, layout, field, item, bytes);
    if (!json_check_object(check, item)) return false;
    const cJSON *value = NULL;
    cJSON_ArrayForEach (value, item) {
        uint32_t offset = 0;
        uint32_t member = find_member(layout, index, value->string, &offset);
        if (member == 0) return refuse_member(check, layout, index, value);
        if (!take_field(check, layout, member, value, bytes + offset)) return false;
    }
    return true;
}

static bool take_named(const struct json_check *check, const struct header *header,
                       const cJSON *object, uint8_t *bytes)
{
    static const char *const keys[] = {WHOLE_VALUE_KEY, NULL};
    const struct layout *layout = &header->input_layout;
    memset(bytes, 0, header->input_size);
    if (has_members(layout_field(layout, 0))) return take_field(check, layout, 0, object, bytes);
    const cJSON *value = json_member(object, WHOLE_VALUE_KEY);
    return json_check_keys(check, object, keys) &&
           (!value || take_field(check, layout, 0, value, bytes));
}

static bool take_input(const struct json_check *check, const cJSON *item,
                       struct input_speller *speller, uint32_t seat)
{
    const struct header *header = speller->header;
    uint8_t *slot = seats_slot(&speller->seats, seat);
    if (cJSON_IsNull(item)) {
        seats_vacate(&speller->seats, seat);
        return true;
    }
    if (cJSON_IsObject(item) && speller->has_names) {
        seats_resize(&speller->seats, seat, header->input_size);
        return take_named(check, header, item, slot);
    }
    if (!cJSON_IsString(item))
        return JSON_REFUSE(check, item,
                           speller->has_names ? "fields in { }, hex or null" : "hex or null");
    size_t size = header->variable_input ? strlen(item->valuestring) / 2 : header->input_size;
    if (size > header->input_size || !jsonl_from_hex(item->valuestring, slot, size))
        return JSON_FAIL(check, item, "expected %s%" PRIu32 " bytes, each as two hex digits",
                         header->variable_input ? "at most " : "", header->input_size);
    seats_resize(&speller->seats, seat, (uint32_t)size);
    return true;
}

bool jsonl_take_inputs(const struct json_check *check, const cJSON *list,
                       struct input_speller *speller)
{
    const cJSON *item = NULL;
    uint32_t seat = 0;
    if (!json_check_list(check, list)) return false;
    if ((uint32_t)cJSON_GetArraySize(list) != speller->header->players)
        return JSON_FAIL(check, list, "expected one input for each of %" PRIu32 " seats",
                         speller->header->players);
    cJSON_ArrayForEach (item, list)
        if (!take_input(check, item, speller, seat++)) return false;
    return true;
}

/* Writing. What has no spelling fails the builder, and the input goes as hex. */

static cJSON *field_to_json(struct json_builder *builder, const struct layout *layout,
                            uint32_t index, const uint8_t *bytes);

static cJSON *scalar_to_json(const struct layout *layout, const struct field *field,
                             const uint8_t *bytes)
{
    struct value value = value_read(layout, field, bytes);
    const char *name = enumerator_name(layout, field, value.bits);
    if (name) return text_is_utf8(name) ? cJSON_CreateString(name) : NULL;
    if (field->kind == FIELD_POINTER) return jsonl_u64(value.bits);
    if (value.kind == VALUE_BOOL) return cJSON_CreateBool(value.bits != 0);
    return value.kind == VALUE_FLOAT && !isfinite(value.real) ? NULL : jsonl_number(value.text);
}

/* A union shows one member, so that an edit to it is not undone by another. */
static uint32_t largest_member(const struct layout *layout, uint32_t parent)
{
    uint32_t largest = parent + 1;
    FOR_EACH_MEMBER (member, layout, parent)
        if (layout_field(layout, member)->size > layout_field(layout, largest)->size)
            largest = member;
    return largest;
}

static void put_members(struct json_builder *builder, cJSON *object, const struct layout *layout,
                        uint32_t parent, const uint8_t *bytes)
{
    uint32_t only =
        layout_field(layout, parent)->kind == FIELD_UNION ? largest_member(layout, parent) : 0;
    FOR_EACH_MEMBER (member, layout, parent) {
        const struct field *field = layout_field(layout, member);
        const char *name = layout_name(layout, field->name);
        if (only != 0 && member != only) continue;
        if (is_anonymous(layout, field))
            put_members(builder, object, layout, member, bytes + field->offset);
        else if (!text_is_utf8(name) || cJSON_GetObjectItemCaseSensitive(object, name))
            builder->failed = true;
        else
            jsonl_add(builder, object, name,
                      field_to_json(builder, layout, member, bytes + field->offset));
    }
}

static cJSON *field_to_json(struct json_builder *builder, const struct layout *layout,
                            uint32_t index, const uint8_t *bytes)
{
    const struct field *field = layout_field(layout, index);
    if (field_is_scalar(field)) return scalar_to_json(layout, field, bytes);
    if (has_members(field)) {
        cJSON *object = cJSON_CreateObject();
        put_members(builder, object, layout, index, bytes);
        return object;
    }
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < field->count; i++)
        jsonl_add(builder, list, NULL,
                  field_to_json(builder, layout, index + 1, bytes + i * field_stride(field)));
    return list;
}

/* NULL unless the fields read back as the very same bytes, which dirty padding does not. */
static cJSON *named_input(struct input_speller *speller, const uint8_t *bytes)
{
    const struct header *header = speller->header;
    const struct layout *layout = &header->input_layout;
    struct json_builder builder = {0};
    cJSON *object = cJSON_CreateObject();
    if (has_members(layout_field(layout, 0)))
        put_members(&builder, object, layout, 0, bytes);
    else
        jsonl_add(&builder, object, WHOLE_VALUE_KEY, field_to_json(&builder, layout, 0, bytes));
    struct problem unused;
    struct json_check check = {"", object, &unused};
    uint8_t *read_back = seats_slot(&speller->seats, 0);
    if (object && !builder.failed && take_named(&check, header, object, read_back) &&
        memcmp(read_back, bytes, header->input_size) == 0)
        return object;
    cJSON_Delete(object);
    return NULL;
}

static cJSON *input_to_json(struct input_speller *speller, const simctl_input *input)
{
    if (input->absent) return cJSON_CreateNull();
    bool is_whole = input->size > 0 && input->size == speller->header->input_size;
    cJSON *named = speller->has_names && is_whole ? named_input(speller, input->data) : NULL;
    return named ? named : jsonl_hex(input->data, input->size);
}

cJSON *jsonl_put_inputs(struct json_builder *builder, struct input_speller *speller,
                        const simctl_input *inputs)
{
    cJSON *list = cJSON_CreateArray();
    for (uint32_t seat = 0; seat < speller->header->players; seat++)
        jsonl_add(builder, list, NULL, input_to_json(speller, &inputs[seat]));
    return list;
}
