/* All that a described state holds under one path. docs/format.md gives its bytes in an image. */
#ifndef STATE_COLUMN_H
#define STATE_COLUMN_H

#include <string.h>

#include "base/buffer.h"

/* A column's type is a SIMCTL_U8... for values, or one of these. */
enum { COLUMN_GROUP = 64, COLUMN_UNORDERED = 65 };

/* Entries that follow each other in a column, with as many values each. The first belongs to entry
 * `owner` of the parent column, and each next one to the entry `step` (0 or 1) further on. */
struct column_run {
    uint32_t owner, step, length, count;
};

/* The members of an unordered group are data, not paths: whatever their names, those of one type
 * share a column "*". */
struct column {
    struct column *parent, *children, *sibling; /* children are sorted */
    struct column *next_inside, *next_after;    /* guesses at which column the next call is for */
    char *name;
    uint32_t type, item_size;
    uint32_t number; /* in the recording, from 1; 0 while it has none */
    bool left_out;   /* of the image: it is new, or ignored */
    bool ignored;
    bool seen;
    uint64_t first_seen, first_recorded; /* ticks */

    uint32_t entries;
    struct column_run run; /* the last, which is not yet in `runs` */
    struct buffer runs, keys, data;
};

/* The bytes of one value, or of a group's id; 0 for a type that does not exist. */
uint32_t column_item_size(uint32_t type);

/* Is it a member of an unordered group? */
static inline bool column_is_keyed(const struct column *column)
{
    return column->parent->type == COLUMN_UNORDERED;
}

void column_close_run(struct column *column);

/* Adds an entry under the parent's latest, and returns room for its values, or NULL. */
static inline uint8_t *column_add_entry(struct column *column, uint32_t count)
{
    struct column_run *run = &column->run;
    uint32_t owner = column->parent->entries - 1;
    if (run->length == 1 && run->count == count && owner - run->owner <= 1)
        run->step = owner - run->owner;
    if (run->length == 0 || run->count != count || owner != run->owner + run->step * run->length) {
        column_close_run(column);
        *run = (struct column_run){.owner = owner, .count = count};
    }
    run->length++;
    column->entries++;
    return buffer_extend(&column->data, (size_t)count * column->item_size);
}

/* Most entries are one number, which this copies with no call. */
static inline void column_copy(uint8_t *room, const void *values, size_t size)
{
    if (size == 4)
        memcpy(room, values, 4);
    else if (size == 8)
        memcpy(room, values, 8);
    else if (size > 0)
        memcpy(room, values, size);
}

/* Adds it, without its children. If it ran out of memory, so has the image. */
void column_append_to_image(struct column *column, uint32_t depth, struct buffer *image);

/* As units[*].hp. */
void column_path(const struct column *column, char *path, size_t capacity);

/* Drops its entries. */
void column_clear(struct column *column);
void column_free(struct column *column);

#endif
