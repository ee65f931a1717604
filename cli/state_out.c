#include "cli/state_out.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "cli/json_out.h"

/* An array of plain chars is shown as a string only if that hides nothing. */
static bool holds_text(const struct field *field, const uint8_t *bytes, size_t *length)
{
    if (field->kind != FIELD_ARRAY || field[1].kind != FIELD_CHAR) return false;
    *length = strnlen((const char *)bytes, field->size);
    for (size_t i = *length; i < field->size; i++)
        if (bytes[i] != 0) return false;
    for (size_t at = 0, step = 0; !field->is_text && at < *length; at += step) {
        step = text_character_size((const char *)bytes + at, *length - at);
        if (step == 0 || bytes[at] < ' ') return false;
    }
    return field->is_text || *length > 0;
}

void print_place(FILE *out, struct view state, const struct place *place)
{
    const struct field *field = layout_field(state.layout, place->field);
    const uint8_t *bytes = state.bytes + place->offset;
    size_t length = 0;
    if (field_is_scalar(field)) {
        terminal_print(out, STYLE_PLAIN, "%s: %s", place->path,
                       value_read(state.layout, field, bytes).text);
        fputc('\n', out);
    } else if (holds_text(field, bytes, &length)) {
        terminal_print(out, STYLE_PLAIN, "%s: \"%.*s\"", place->path, (int)length,
                       (const char *)bytes);
        fputc('\n', out);
    } else if (field->kind == FIELD_ARRAY) {
        for (uint32_t i = 0; i < field->count && !ferror(out); i++) {
            struct place element = place_element(state.layout, place, i);
            print_place(out, state, &element);
        }
    } else {
        FOR_EACH_MEMBER (member, state.layout, place->field) {
            struct place inner = place_member(state.layout, place, member);
            print_place(out, state, &inner);
        }
    }
}

static cJSON *json_of_field(const struct layout *layout, uint32_t index, const uint8_t *bytes);

/* Millions of integers would take gigabytes as items of their own. */
static cJSON *json_of_integers(const struct layout *layout, const struct field *array,
                               const uint8_t *bytes)
{
    struct buffer text = {0};
    buffer_put_u8(&text, '[');
    for (uint32_t i = 0; i < array->count; i++) {
        struct value value = value_read(layout, array + 1, bytes + i * field_stride(array));
        if (i > 0) buffer_put_u8(&text, ',');
        buffer_append(&text, value.text, strlen(value.text));
    }
    buffer_append(&text, "]", 2);
    cJSON *item = text.failed ? NULL : cJSON_CreateRaw((const char *)text.data);
    buffer_free(&text);
    return item;
}

static cJSON *json_of_array(const struct layout *layout, uint32_t index, const uint8_t *bytes)
{
    const struct field *field = layout_field(layout, index);
    size_t length = 0;
    if (holds_text(field, bytes, &length)) {
        struct buffer text = {0};
        bool copied = buffer_append(&text, bytes, length) && buffer_append_zeros(&text, 1);
        cJSON *item = copied ? json_of_text((const char *)text.data) : NULL;
        buffer_free(&text);
        return item;
    }
    if (field[1].kind == FIELD_INT && field[1].enumerator_count == 0)
        return json_of_integers(layout, field, bytes);
    cJSON *array = cJSON_CreateArray();
    for (uint32_t i = 0; i < field->count; i++)
        cJSON_AddItemToArray(array,
                             json_of_field(layout, index + 1, bytes + i * field_stride(field)));
    return array;
}

static void put_member(cJSON *object, const char *name, cJSON *item)
{
    if (cJSON_AddItemToObject(object, name, item)) text_repair(item->string);
}

static void put_members(cJSON *object, const struct layout *layout, uint32_t index,
                        const uint8_t *bytes)
{
    cJSON *by_id = NULL;
    FOR_EACH_MEMBER (member, layout, index) {
        const struct field *field = layout_field(layout, member);
        const char *name = layout_name(layout, field->name);
        char id[24];
        if (field->kind >= FIELD_STRUCT && !*name && !field->has_id) {
            put_members(object, layout, member, bytes + field->offset);
            continue;
        }
        cJSON *item = json_of_field(layout, member, bytes + field->offset);
        if (!field->has_id) {
            put_member(object, name, item);
            continue;
        }
        if (*name && (!by_id || !by_id->string || strcmp(by_id->string, name) != 0))
            put_member(object, name, by_id = cJSON_CreateObject());
        snprintf(id, sizeof id, "%" PRId64, field->id);
        put_member(*name ? by_id : object, id, item);
    }
}

static cJSON *json_of_field(const struct layout *layout, uint32_t index, const uint8_t *bytes)
{
    const struct field *field = layout_field(layout, index);
    if (field->kind == FIELD_ARRAY) return json_of_array(layout, index, bytes);
    if (field_is_scalar(field)) {
        struct value value = value_read(layout, field, bytes);
        return json_of_value(&value);
    }
    cJSON *object = cJSON_CreateObject();
    put_members(object, layout, index, bytes);
    return object;
}

cJSON *json_of_place(struct view state, const struct place *place)
{
    return json_of_field(state.layout, place->field, state.bytes + place->offset);
}
