#include "state/column.h"

#include <simctl/sim.h>
#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/text.h"

uint32_t column_item_size(uint32_t type)
{
    static const uint8_t sizes[] = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1};
    if (type == COLUMN_GROUP || type == COLUMN_UNORDERED) return 8;
    return type < sizeof sizes ? sizes[type] : 0;
}

void column_close_run(struct column *column)
{
    if (column->run.length == 0) return;
    buffer_put_u32(&column->runs, column->run.owner);
    buffer_put_u32(&column->runs, column->run.step);
    buffer_put_u32(&column->runs, column->run.length);
    buffer_put_u32(&column->runs, column->run.count);
    column->run.length = 0;
}

static void append_padded(struct buffer *image, const void *data, size_t size)
{
    buffer_append(image, data, size);
    buffer_append_zeros(image, (4 - size % 4) % 4);
}

void column_append_to_image(struct column *column, uint32_t depth, struct buffer *image)
{
    size_t name_size = strlen(column->name) + 1;
    column_close_run(column);
    buffer_put_u32(image, depth);
    buffer_put_u32(image, column->type);
    buffer_put_u32(image, (uint32_t)name_size);
    buffer_put_u32(image, (uint32_t)column->runs.size);
    buffer_put_u32(image, (uint32_t)column->keys.size);
    buffer_put_u32(image, (uint32_t)column->data.size);
    append_padded(image, column->name, name_size);
    append_padded(image, column->runs.data, column->runs.size);
    append_padded(image, column->keys.data, column->keys.size);
    append_padded(image, column->data.data, column->data.size);
    if (column->runs.failed || column->keys.failed || column->data.failed) image->failed = true;
}

void column_path(const struct column *column, char *path, size_t capacity)
{
    *path = '\0';
    if (!column->parent) return;
    const struct column *parent = column->parent;
    column_path(parent, path, capacity);
    bool has_id = parent->data.size >= 8 && (int64_t)load_u64(parent->data.data) != SIMCTL_NO_ID;
    /* The elements of a list, and a group with no name, add nothing to the path but an index. */
    const char *name = strcmp(column->name, "[]") == 0 ? "" : column->name;
    text_append(path, capacity, "%s%s%s", has_id || name != column->name ? "[*]" : "",
                *name && (*path || has_id) ? "." : "", name);
}

void column_clear(struct column *column)
{
    column->entries = column->run.length = 0;
    column->runs.size = column->keys.size = column->data.size = 0;
}

void column_free(struct column *column)
{
    buffer_free(&column->runs);
    buffer_free(&column->keys);
    buffer_free(&column->data);
    free(column->name);
    free(column);
}
