#include "format/jsonl_header.h"

#include <stdio.h>
#include <string.h>

static const char *const field_kind_names[FIELD_KIND_COUNT] = {
    [FIELD_INT] = "int",       [FIELD_BOOL] = "bool",       [FIELD_CHAR] = "char",
    [FIELD_FLOAT] = "float",   [FIELD_POINTER] = "pointer", [FIELD_ARRAY] = "array",
    [FIELD_STRUCT] = "struct", [FIELD_UNION] = "union",
};

static void put_unless_zero(struct json_builder *builder, cJSON *object, const char *key,
                            uint32_t value)
{
    if (value != 0) jsonl_add(builder, object, key, jsonl_u64(value));
}

static cJSON *field_to_json(struct json_builder *builder, const struct layout *layout,
                            uint32_t index)
{
    const struct field *field = layout_field(layout, index);
    const char *name = layout_name(layout, field->name);
    cJSON *object = cJSON_CreateObject();
    if (name[0]) jsonl_add(builder, object, "name", jsonl_text(name));
    jsonl_add(builder, object, "kind", cJSON_CreateString(field_kind_names[field->kind]));
    put_unless_zero(builder, object, "offset", field->offset);
    put_unless_zero(builder, object, "size", field->size);
    put_unless_zero(builder, object, "count", field->count);
    put_unless_zero(builder, object, "bit_offset", field->bit_offset);
    put_unless_zero(builder, object, "bit_size", field->bit_size);
    put_unless_zero(builder, object, "target_size", field->target_size);
    if (field->is_signed) jsonl_add(builder, object, "signed", cJSON_CreateTrue());
    if (field->is_text) jsonl_add(builder, object, "is_text", cJSON_CreateTrue());
    if (field->has_id) jsonl_add(builder, object, "has_id", cJSON_CreateTrue());
    if (field->id != 0) jsonl_add(builder, object, "id", jsonl_i64(field->id));
    if (field->enumerator_count > 0) {
        const struct enumerator *enumerators = layout_enumerators(layout, field);
        cJSON *list = jsonl_add(builder, object, "enumerators", cJSON_CreateArray());
        for (uint32_t i = 0; i < field->enumerator_count; i++) {
            cJSON *pair = jsonl_add(builder, list, NULL, cJSON_CreateObject());
            jsonl_add(builder, pair, "name", jsonl_text(layout_name(layout, enumerators[i].name)));
            jsonl_add(builder, pair, "value", jsonl_i64(enumerators[i].value));
        }
    }
    if (field->end > index + 1) {
        cJSON *list = jsonl_add(builder, object, "fields", cJSON_CreateArray());
        FOR_EACH_MEMBER (member, layout, index)
            jsonl_add(builder, list, NULL, field_to_json(builder, layout, member));
    }
    return object;
}

static void put_layout(struct json_builder *builder, cJSON *line, const char *key,
                       const struct layout *layout)
{
    if (layout_count(layout) == 0 && !layout->big_endian) return;
    cJSON *object = jsonl_add(builder, line, key, cJSON_CreateObject());
    jsonl_add(builder, object, "big_endian", cJSON_CreateBool(layout->big_endian));
    if (layout_count(layout) > 0)
        jsonl_add(builder, object, "root", field_to_json(builder, layout, 0));
}

void jsonl_put_header(struct json_builder *builder, cJSON *line, const struct header *header)
{
    char tick_rate[32];
    snprintf(tick_rate, sizeof tick_rate, "%.17g", header->tick_rate);
    jsonl_add(builder, line, JSONL_VERSION_KEY, jsonl_u64(FORMAT_VERSION));
    for (enum header_text which = 0; which < TEXT_COUNT; which++) {
        const char *text = header_text(header, which);
        if (text[0]) jsonl_add(builder, line, header_text_name(which), jsonl_text(text));
    }
    jsonl_add(builder, line, "seed", jsonl_u64(header->seed));
    jsonl_add(builder, line, "players", jsonl_u64(header->players));
    jsonl_add(builder, line, "tick_rate", jsonl_number(tick_rate));
    jsonl_add(builder, line, "content_size", jsonl_u64(header->content_size));
    jsonl_add(builder, line, "content_hash", jsonl_hash(header->content_hash));
    jsonl_add(builder, line, "form", cJSON_CreateString(state_form_name(header->form)));
    jsonl_add(builder, line, "state_size", jsonl_u64(header->state_size));
    jsonl_add(builder, line, "input_size", jsonl_u64(header->input_size));
    jsonl_add(builder, line, "variable_input", cJSON_CreateBool(header->variable_input));
    jsonl_add(builder, line, "has_sums", cJSON_CreateBool(header->has_sums));
    put_layout(builder, line, "state_layout", &header->state_layout);
    put_layout(builder, line, "input_layout", &header->input_layout);
}

static bool take_attributes(const struct json_check *check, const cJSON *object,
                            struct field *field)
{
    static const char *const keys[] = {"name",       "kind",     "offset",      "size",   "count",
                                       "bit_offset", "bit_size", "target_size", "signed", "is_text",
                                       "has_id",     "id",       "enumerators", "fields", NULL};
    uint32_t kind = 0;
    uint32_t bit_offset = 0;
    uint32_t bit_size = 0;
    bool taken =
        json_check_keys(check, object, keys) && json_require(check, object, "kind") &&
        jsonl_check_choice(check, json_member(object, "kind"), field_kind_names, FIELD_KIND_COUNT,
                           &kind) &&
        jsonl_check_u32(check, json_member(object, "offset"), UINT32_MAX, &field->offset) &&
        jsonl_check_u32(check, json_member(object, "size"), UINT32_MAX, &field->size) &&
        jsonl_check_u32(check, json_member(object, "count"), UINT32_MAX, &field->count) &&
        jsonl_check_u32(check, json_member(object, "bit_offset"), UINT8_MAX, &bit_offset) &&
        jsonl_check_u32(check, json_member(object, "bit_size"), UINT8_MAX, &bit_size) &&
        jsonl_check_u32(check, json_member(object, "target_size"), UINT32_MAX,
                        &field->target_size) &&
        json_check_bool(check, json_member(object, "signed"), &field->is_signed) &&
        json_check_bool(check, json_member(object, "is_text"), &field->is_text) &&
        json_check_bool(check, json_member(object, "has_id"), &field->has_id) &&
        jsonl_check_i64(check, json_member(object, "id"), &field->id);
    field->kind = (uint8_t)kind;
    field->bit_offset = (uint8_t)bit_offset;
    field->bit_size = (uint8_t)bit_size;
    return taken;
}

static bool take_enumerator(const struct json_check *check, const cJSON *object,
                            struct layout *layout, struct buffer *name)
{
    static const char *const keys[] = {"name", "value", NULL};
    int64_t value = 0;
    return json_check_keys(check, object, keys) &&
           jsonl_check_text(check, json_member(object, "name"), name) &&
           jsonl_check_i64(check, json_member(object, "value"), &value) &&
           (layout_add_enumerator(layout, (const char *)name->data, value) ||
            FAIL_MEMORY(check->problem));
}

/* json_parse has bounded the depth. */
static bool take_field(const struct json_check *check, const cJSON *object, struct layout *layout,
                       struct buffer *name)
{
    uint32_t index = layout_count(layout);
    struct field field = {0};
    const cJSON *enumerators = json_member(object, "enumerators");
    const cJSON *fields = json_member(object, "fields");
    if (!take_attributes(check, object, &field) ||
        !jsonl_check_text(check, json_member(object, "name"), name) ||
        !json_check_list(check, enumerators) || !json_check_list(check, fields))
        return false;
    if (!layout_add(layout, (const char *)name->data, field)) return FAIL_MEMORY(check->problem);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, enumerators)
        if (!take_enumerator(check, item, layout, name)) return false;
    cJSON_ArrayForEach (item, fields)
        if (!take_field(check, item, layout, name)) return false;
    layout_close(layout, index);
    return true;
}

static bool take_layout(const struct json_check *check, const char *key, struct layout *layout,
                        struct buffer *scratch)
{
    static const char *const keys[] = {"big_endian", "root", NULL};
    const cJSON *object = json_member(check->root, key);
    const cJSON *root = json_member(object, "root");
    return json_check_keys(check, object, keys) &&
           json_check_bool(check, json_member(object, "big_endian"), &layout->big_endian) &&
           (!root || take_field(check, root, layout, scratch));
}

static bool has_known_keys(const struct json_check *check)
{
    static const char *const others[] = {
        JSONL_VERSION_KEY, "seed",         "players",      "tick_rate",  "content_size",
        "content_hash",    "form",         "state_size",   "input_size", "variable_input",
        "has_sums",        "state_layout", "input_layout", NULL};
    const char *keys[TEXT_COUNT + sizeof others / sizeof others[0]];
    for (enum header_text which = 0; which < TEXT_COUNT; which++)
        keys[which] = header_text_name(which);
    memcpy(keys + TEXT_COUNT, others, sizeof others);
    return json_check_keys(check, check->root, keys);
}

static bool take_numbers(const struct json_check *check, struct header *header)
{
    const cJSON *line = check->root;
    const cJSON *tick_rate = json_member(line, "tick_rate");
    const char *form_names[FORM_COUNT];
    for (enum state_form each = 0; each < FORM_COUNT; each++)
        form_names[each] = state_form_name(each);
    uint32_t form = 0;
    if (!jsonl_check_choice(check, json_member(line, "form"), form_names, FORM_COUNT, &form))
        return false;
    header->form = (enum state_form)form;
    if (tick_rate && !json_double(tick_rate, &header->tick_rate))
        return JSON_REFUSE(check, tick_rate, "a number");
    return json_check_u64(check, json_member(line, "seed"), 0, UINT64_MAX, &header->seed) &&
           jsonl_check_u32(check, json_member(line, "players"), UINT32_MAX, &header->players) &&
           json_check_u64(check, json_member(line, "content_size"), 0, UINT64_MAX,
                          &header->content_size) &&
           jsonl_check_hash(check, json_member(line, "content_hash"), &header->content_hash) &&
           jsonl_check_u32(check, json_member(line, "state_size"), UINT32_MAX,
                           &header->state_size) &&
           jsonl_check_u32(check, json_member(line, "input_size"), UINT32_MAX,
                           &header->input_size) &&
           json_check_bool(check, json_member(line, "variable_input"), &header->variable_input) &&
           json_check_bool(check, json_member(line, "has_sums"), &header->has_sums);
}

static bool take_texts(const struct json_check *check, struct header *header,
                       struct buffer *scratch)
{
    for (enum header_text which = 0; which < TEXT_COUNT; which++) {
        if (!jsonl_check_text(check, json_member(check->root, header_text_name(which)), scratch))
            return false;
        if (!header_set_text(header, which, (const char *)scratch->data))
            return FAIL_MEMORY(check->problem);
    }
    return true;
}

bool jsonl_take_header(const struct json_check *check, struct header *header)
{
    struct buffer scratch = {0};
    bool taken = has_known_keys(check) && take_numbers(check, header) &&
                 take_texts(check, header, &scratch) &&
                 take_layout(check, "state_layout", &header->state_layout, &scratch) &&
                 take_layout(check, "input_layout", &header->input_layout, &scratch);
    buffer_free(&scratch);
    if (!taken) return false;
    if (header_validate(header, check->problem)) return true;
    json_blame(check, check->root);
    return false;
}
