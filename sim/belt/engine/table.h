/* Components, a column for each field, with no gaps between rows.
 *
 * A table is a struct that starts with a `struct table` and goes on with a pointer for each column.
 * Every cell is 32 bits wide, so copying, saving and describing are written once for all tables. */
#ifndef BELT_ENGINE_TABLE_H
#define BELT_ENGINE_TABLE_H

#include <simctl/sim.h>

#include "arena.h"
#include "stream.h"

struct column_def {
    const char *name;
    size_t offset; /* of its pointer */
    uint32_t type; /* SIMCTL_... */
};

struct table_def {
    const char *name;
    size_t struct_size;
    uint32_t capacity;
    uint32_t column_count;
    const struct column_def *columns; /* in alphabetical order */
};

struct table {
    const struct table_def *def;
    uint32_t count;
    /* In a copy: where its rows come from, and which columns it has. The others are NULL. */
    uint32_t first, columns;
    struct table *source;
};

/* clang-format off */
#define COLUMN_DEF(type, member) \
    {#member, offsetof(type, member), \
     _Generic(((type *)0)->member, float *: SIMCTL_F32, int32_t *: SIMCTL_I32, uint32_t *: SIMCTL_U32)}
#define TABLE_DEF(name, type, capacity, columns) \
    {name, sizeof(type), capacity, sizeof(columns) / sizeof *(columns), columns}
/* clang-format on */

/* Sets of columns are bits. */
#define COLUMN_AT(offset) (1U << ((offset) - sizeof(struct table)) / sizeof(void *))
#define COLUMN(type, member) COLUMN_AT(offsetof(type, member))
#define ALL_COLUMNS UINT32_MAX

void table_init(struct table *table, const struct table_def *def, struct arena *arena);

/* Adds a row of zeros to a table that is not full, and returns it. */
uint32_t table_add(struct table *table);

/* The last row takes its place. */
void table_remove(struct table *table, uint32_t row);

/* Returns room for a copy of some rows and columns, as a struct of the source's type. It can hold
 * `capacity` rows. Any thread may then fill it with table_fetch. */
void *table_plan_copy(struct table *source, uint32_t columns, uint32_t first, uint32_t capacity,
                      struct arena *arena);
void table_fetch(struct table *copy);

/* Writes columns of a copy back to its source. */
void table_store(const struct table *copy, uint32_t columns);

void table_describe(const struct table *table, simctl_visitor *visitor);
void table_stream(struct table *table, struct stream *stream);

/* The cells of a column, by its place in the definition. */
static inline unsigned char *table_cells(const struct table *table, uint32_t column)
{
    unsigned char *cells;
    memcpy(&cells, (const unsigned char *)table + table->def->columns[column].offset, sizeof cells);
    return cells;
}

#endif
