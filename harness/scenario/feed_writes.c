#include "scenario/feed_writes.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/field_json.h"
#include "scenario/scenario_script.h"

struct builder {
    struct field_walk walk; /* first, so that a walk's address is its builder's */
    const struct feed_def *def;
    const struct script_input *input;
    struct writes *writes;
};

/* The write's bytes are those in the pool from `start` on. */
static bool add_write(struct builder *builder, const cJSON *item, const struct place *place,
                      size_t start)
{
    const struct json_check *check = builder->walk.check;
    struct writes *writes = builder->writes;
    size_t count = BUFFER_COUNT(writes->list, struct write);
    size_t length = writes->pool.size - start;
    uint32_t room =
        place ? layout_field(builder->walk.layout, place->field)->size : builder->def->input_size;
    if (length > room)
        return JSON_FAIL(check, item, "this has %zu bytes, but the %s holds only %" PRIu32, length,
                         place ? "field" : "game's input", room);
    if (count >= MAX_SCRIPT_WRITES || writes->pool.size > MAX_JSON_SIZE)
        return JSON_FAIL(check, item, "the script sets more than the limit of %u values or %u MiB",
                         MAX_SCRIPT_WRITES, MAX_JSON_SIZE >> 20);

    const struct write write = {
        .player = builder->input->player,
        .from = builder->input->from,
        .to = builder->input->to,
        .field = place ? place->field : WHOLE_INPUT,
        .offset = place ? place->offset : 0,
        .data = (uint32_t)start,
        .length = (uint32_t)length,
        .order = (uint32_t)count,
    };
    if (!buffer_append(&writes->list, &write, sizeof write) || writes->pool.failed)
        return FAIL_MEMORY(check->problem);
    return true;
}

/* `place` is NULL for the whole input. */
static bool add_text(struct builder *builder, const struct place *place, const cJSON *item)
{
    size_t start = builder->writes->pool.size;
    if (!cJSON_IsString(item))
        return JSON_REFUSE(builder->walk.check, item, "text in double quotes");
    buffer_append(&builder->writes->pool, item->valuestring, strlen(item->valuestring));
    return add_write(builder, item, place, start);
}

static bool add_bytes(struct builder *builder, const cJSON *item)
{
    static const char wanted[] = "pairs of hexadecimal digits such as \"01 ff\"";
    size_t start = builder->writes->pool.size;
    if (!cJSON_IsString(item)) return JSON_REFUSE(builder->walk.check, item, wanted);
    for (const char *at = item->valuestring; *at; at++) {
        if (isspace((unsigned char)*at)) continue;
        const char pair[] = {at[0], at[1], '\0'};
        if (!isxdigit((unsigned char)pair[0]) || !isxdigit((unsigned char)pair[1]))
            return JSON_REFUSE(builder->walk.check, item, wanted);
        buffer_put_u8(&builder->writes->pool, (uint8_t)strtoul(pair, NULL, 16));
        at++;
    }
    return add_write(builder, item, NULL, start);
}

static bool add_field(struct field_walk *walk, const struct place *place, const cJSON *item)
{
    struct builder *builder = (struct builder *)walk;
    const struct field *field = layout_field(walk->layout, place->field);
    if (!field_is_scalar(field)) return add_text(builder, place, item);
    size_t start = builder->writes->pool.size;
    uint8_t *bytes = buffer_append_zeros(&builder->writes->pool, field->size);
    if (!bytes) return FAIL_MEMORY(walk->check->problem);
    return field_from_json(walk->check, walk->layout, field, item, bytes) &&
           add_write(builder, item, place, start);
}

static bool add_input(struct builder *builder, const struct script_input *input)
{
    builder->input = input;
    if (input->bytes) return add_bytes(builder, input->bytes);
    if (input->text) return add_text(builder, NULL, input->text);
    if (builder->def->input_size == 0)
        return JSON_FAIL(builder->walk.check, input->set, "the game takes no input");
    if (layout_count(builder->walk.layout) == 0)
        return JSON_FAIL(builder->walk.check, input->set,
                         "the input's fields are not known by name (give the game an input_type "
                         "and build it with -g, or script \"bytes\" or \"text\")");
    return field_walk(&builder->walk, input->set);
}

bool writes_from_script(struct writes *writes, const struct feed_def *def, struct problem *problem)
{
    const struct scenario_script *script = def->scenario->script;
    const struct json_check check = {def->scenario->file, script->root, problem};
    struct builder builder = {
        .walk = {.check = &check, .layout = def->input_layout, .visit = add_field},
        .def = def,
        .writes = writes,
    };
    if (!buffer_reserve(&writes->pool, 1)) return FAIL_MEMORY(problem);
    const struct script_input *inputs = BUFFER_ITEMS(script->inputs, struct script_input);
    for (size_t i = 0; i < BUFFER_COUNT(script->inputs, struct script_input); i++)
        if (!add_input(&builder, &inputs[i])) return false;
    return true;
}
