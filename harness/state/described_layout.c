/* Reads a described image back as a tree, so that dumps and diffs treat it like any struct. */
#include <string.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "state/described.h"

enum { MOST_ENTRIES = 1 << 24 };

/* A column of the image, and how far it has been read. */
struct strip {
    uint32_t depth, type;
    const char *name;
    struct cursor runs, keys, data;
    struct column_run run;
    uint32_t entries;
};

struct unpacking {
    const uint8_t *image;
    uint32_t size;
    struct buffer strips;
    struct layout *layout;
};

static struct cursor take_padded(struct cursor *cursor, uint32_t size)
{
    struct cursor part = {cursor_take(cursor, size), size, false};
    cursor_take(cursor, (4 - size % 4) % 4);
    return part;
}

static bool read_strips(struct unpacking *unpacking)
{
    struct cursor cursor = {unpacking->image, unpacking->size, false};
    while (cursor.left > 0) {
        struct strip strip = {0};
        uint32_t sizes[4];
        strip.depth = cursor_u32(&cursor);
        strip.type = cursor_u32(&cursor);
        for (int i = 0; i < 4; i++) sizes[i] = cursor_u32(&cursor);
        strip.name = (const char *)take_padded(&cursor, sizes[0]).at;
        strip.runs = take_padded(&cursor, sizes[1]);
        strip.keys = take_padded(&cursor, sizes[2]);
        strip.data = take_padded(&cursor, sizes[3]);
        if (cursor.overrun || !strip.name || !memchr(strip.name, 0, sizes[0]) ||
            strip.depth >= MAX_DEPTH || column_item_size(strip.type) == 0 ||
            !buffer_append(&unpacking->strips, &strip, sizeof strip))
            return false;
    }
    return true;
}

/* Moves past the strip's next entry, if that belongs to `owner`. */
static bool take_entry(struct strip *strip, uint32_t owner)
{
    if (strip->run.length == 0) {
        strip->run.owner = cursor_u32(&strip->runs);
        strip->run.step = cursor_u32(&strip->runs);
        strip->run.length = cursor_u32(&strip->runs);
        strip->run.count = cursor_u32(&strip->runs);
    }
    if (strip->run.length == 0 || strip->run.owner != owner) return false;
    strip->run.length--;
    strip->run.owner += strip->run.step;
    strip->entries++;
    return true;
}

static const char *take_name(struct strip *strip)
{
    if (strip->keys.left == 0) return strip->name;
    const uint8_t *end = memchr(strip->keys.at, 0, strip->keys.left);
    if (!end) return NULL;
    return (const char *)cursor_take(&strip->keys, (size_t)(end - strip->keys.at) + 1);
}

static bool add_values(struct layout *layout, const char *name, uint32_t type, uint32_t offset,
                       uint32_t count)
{
    bool is_text = type == SIMCTL_TEXT;
    struct field item = {.kind = is_text              ? FIELD_CHAR
                                 : type >= SIMCTL_F32 ? FIELD_FLOAT
                                                      : FIELD_INT,
                         .is_signed = type >= SIMCTL_I8 && type <= SIMCTL_I64,
                         .size = column_item_size(type)};
    if (count == 1 && !is_text) {
        item.offset = offset;
        return layout_add(layout, name, item);
    }
    struct field array = {.kind = FIELD_ARRAY,
                          .is_text = is_text,
                          .offset = offset,
                          .size = count * item.size,
                          .count = count};
    if (!layout_add(layout, name, array) || !layout_add(layout, "", item)) return false;
    layout_close(layout, layout_count(layout) - 2);
    return true;
}

/* Neighbours of one name and no id are told apart by number. */
static void number_twins(struct layout *layout, uint32_t group)
{
    struct field *previous = NULL;
    int64_t number = 0;
    FOR_EACH_MEMBER (member, layout, group) {
        struct field *field = layout_field(layout, member);
        if (field->has_id) {
            previous = NULL;
            continue;
        }
        bool twin = previous && strcmp(layout_name(layout, previous->name),
                                       layout_name(layout, field->name)) == 0;
        number = twin ? number + 1 : 0;
        if (twin) {
            previous->has_id = field->has_id = true;
            field->id = number;
        }
        previous = field;
    }
}

/* Values named [] that are all of a group with an id are the elements of the group's name, from
 * that id on. So a list need not start at 0. */
static bool spread_elements(struct layout *layout, uint32_t group, const char *name)
{
    if (group + 1 == layout_count(layout) || !layout_field(layout, group)->has_id) return true;
    struct field values = *layout_field(layout, group + 1);
    if (values.end != layout_count(layout) || values.kind == FIELD_STRUCT ||
        strcmp(layout_name(layout, values.name), "[]") != 0)
        return true;
    uint64_t first = (uint64_t)layout_field(layout, group)->id;
    struct field element = *layout_field(layout, layout_count(layout) - 1);
    layout->fields.size = group * sizeof element;
    if (values.is_text) {
        values.has_id = true;
        values.id = (int64_t)first;
        if (!layout_add(layout, name, values) || !layout_add(layout, "", element)) return false;
        layout_close(layout, group);
        return true;
    }
    element.has_id = true;
    for (uint32_t i = 0; i < values.size / element.size; i++) {
        element.id = (int64_t)(first + i);
        element.offset = values.offset + i * element.size;
        if (layout_count(layout) > MOST_ENTRIES || !layout_add(layout, name, element)) return false;
    }
    return true;
}

/* Adds entry `owner` of a group column, whose child columns start at strip `first`. */
static bool add_group(struct unpacking *unpacking, const char *name, int64_t id, size_t first,
                      uint32_t depth, uint32_t owner)
{
    struct layout *layout = unpacking->layout;
    struct strip *strips = BUFFER_ITEMS(unpacking->strips, struct strip);
    size_t count = BUFFER_COUNT(unpacking->strips, struct strip);
    uint32_t index = layout_count(layout);
    struct field group = {.kind = FIELD_STRUCT,
                          .has_id = id != SIMCTL_NO_ID,
                          .id = id == SIMCTL_NO_ID ? 0 : id,
                          .size = unpacking->size};
    if (!layout_add(layout, name, group)) return false;
    for (size_t i = first; i < count && strips[i].depth >= depth; i++) {
        struct strip *strip = &strips[i];
        while (strip->depth == depth && take_entry(strip, owner)) {
            const char *member = take_name(strip);
            uint64_t size = (uint64_t)strip->run.count * column_item_size(strip->type);
            if (!member || size > strip->data.left || layout_count(layout) > MOST_ENTRIES)
                return false;
            const uint8_t *data = cursor_take(&strip->data, (size_t)size);
            bool added = strip->type < COLUMN_GROUP
                             ? add_values(layout, member, strip->type,
                                          (uint32_t)(data - unpacking->image), strip->run.count)
                             : size == 8 && add_group(unpacking, member, (int64_t)load_u64(data),
                                                      i + 1, depth + 1, strip->entries - 1);
            if (!added) return false;
        }
    }
    layout_close(layout, index);
    number_twins(layout, index);
    return spread_elements(layout, index, name);
}

bool described_layout(const uint8_t *image, size_t size, struct layout *layout,
                      struct problem *problem)
{
    struct unpacking unpacking = {.image = image, .size = (uint32_t)size, .layout = layout};
    memset(layout, 0, sizeof *layout);
    bool ok = size <= UINT32_MAX && read_strips(&unpacking) &&
              add_group(&unpacking, "", SIMCTL_NO_ID, 0, 0, 0);
    buffer_free(&unpacking.strips);
    if (ok) return true;
    layout_free(layout);
    return FAIL(problem, VERDICT_UNUSABLE, "a described state is malformed, or too large to name");
}
