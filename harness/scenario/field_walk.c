#include "scenario/field_json.h"

#include <inttypes.h>
#include <stdio.h>

static bool walk_item(struct field_walk *walk, const struct place *place, const cJSON *item);

/* One key of an object, which as a pattern may name many fields. */
struct key_walk {
    struct field_walk *walk;
    const cJSON *item;
    bool failed;
};

static bool walk_selected(void *context, const struct place *place)
{
    struct key_walk *key = context;
    key->failed = !walk_item(key->walk, place, key->item);
    return !key->failed;
}

static bool walk_member(struct field_walk *walk, const struct place *parent, const cJSON *member)
{
    char path[PATH_SIZE];
    const char *dot = *parent->path && *member->string != '[' ? "." : "";
    int length = snprintf(path, sizeof path, "%s%s%s", parent->path, dot, member->string);
    if (!*member->string || length >= PATH_SIZE)
        return JSON_FAIL(walk->check, member, "a field's path has 1 to %d bytes", PATH_SIZE - 1);

    struct key_walk key = {.walk = walk, .item = member};
    if (path_select(walk->layout, path, walk_selected, &key) > 0) return !key.failed;
    if (walk->missing) {
        walk->missing(walk, path, member);
        return true;
    }
    path_explain(walk->layout, path, VERDICT_UNUSABLE, walk->check->problem);
    json_blame(walk->check, member);
    return false;
}

static bool walk_list(struct field_walk *walk, const struct place *place, const cJSON *list)
{
    const struct field *field = layout_field(walk->layout, place->field);
    if (walk->measure && !walk->measure(walk, place, list)) return false;
    if (field_is_scalar(field)) return !list->child || walk_item(walk, place, list->child);
    if (!walk->measure && (uint32_t)cJSON_GetArraySize(list) > field->count)
        return JSON_FAIL(walk->check, list, "the list has %d values, but the array holds %" PRIu32,
                         cJSON_GetArraySize(list), field->count);

    const cJSON *item = list->child;
    for (uint32_t i = 0; item && i < field->count; i++, item = item->next) {
        struct place element = place_element(walk->layout, place, i);
        if (!walk_item(walk, &element, item)) return false;
    }
    return true;
}

static bool walk_item(struct field_walk *walk, const struct place *place, const cJSON *item)
{
    const struct field *field = layout_field(walk->layout, place->field);
    bool is_array = field->kind == FIELD_ARRAY;
    /* Where the shape varies, a list of values that shrinks to one becomes a scalar. */
    if (cJSON_IsArray(item) && (is_array || (field_is_scalar(field) && walk->missing)))
        return walk_list(walk, place, item);

    bool has_chars = is_array && layout_field(walk->layout, place->field + 1)->kind == FIELD_CHAR;
    if (field_is_scalar(field) || (has_chars && cJSON_IsString(item)))
        return walk->visit(walk, place, item);
    if (!cJSON_IsObject(item))
        return JSON_REFUSE(walk->check, item,
                           is_array ? "a list for this array (or name one element, as in [0])"
                                    : "an object of fields and their values");

    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, item)
        if (!walk_member(walk, place, member)) return false;
    return true;
}

bool field_walk(struct field_walk *walk, const cJSON *item)
{
    const struct place root = {0};
    if (layout_count(walk->layout) == 0)
        return JSON_FAIL(walk->check, item, "the game's fields are not known by name");
    return walk_item(walk, &root, item);
}
