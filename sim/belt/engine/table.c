#include "table.h"

static const size_t cell = sizeof(uint32_t);

static bool is_among(const struct table *table, uint32_t column, uint32_t columns)
{
    return columns & COLUMN_AT(table->def->columns[column].offset);
}

static void take_columns(struct table *table, uint32_t capacity, struct arena *arena)
{
    for (uint32_t i = 0; i < table->def->column_count; i++) {
        void *cells =
            is_among(table, i, table->columns) ? arena_take(arena, capacity * cell) : NULL;
        memcpy((unsigned char *)table + table->def->columns[i].offset, &cells, sizeof cells);
    }
}

void table_init(struct table *table, const struct table_def *def, struct arena *arena)
{
    assert(def->struct_size == sizeof *table + def->column_count * sizeof(void *));
    *table = (struct table){.def = def, .columns = ALL_COLUMNS};
    take_columns(table, def->capacity, arena);
}

uint32_t table_add(struct table *table)
{
    assert(table->count < table->def->capacity);
    for (uint32_t i = 0; i < table->def->column_count; i++)
        memset(table_cells(table, i) + table->count * cell, 0, cell);
    return table->count++;
}

void table_remove(struct table *table, uint32_t row)
{
    assert(row < table->count);
    uint32_t last = --table->count;
    for (uint32_t i = 0; i < table->def->column_count; i++)
        memmove(table_cells(table, i) + row * cell, table_cells(table, i) + last * cell, cell);
}

void *table_plan_copy(struct table *source, uint32_t columns, uint32_t first, uint32_t capacity,
                      struct arena *arena)
{
    struct table *copy = arena_take(arena, source->def->struct_size);
    uint32_t left = source->count - first;
    *copy = (struct table){source->def, left < capacity ? left : capacity, first, columns, source};
    take_columns(copy, capacity, arena);
    return copy;
}

void table_fetch(struct table *copy)
{
    for (uint32_t i = 0; i < copy->def->column_count; i++)
        if (is_among(copy, i, copy->columns))
            memcpy(table_cells(copy, i), table_cells(copy->source, i) + copy->first * cell,
                   copy->count * cell);
}

void table_store(const struct table *copy, uint32_t columns)
{
    for (uint32_t i = 0; i < copy->def->column_count; i++)
        if (is_among(copy, i, columns))
            memcpy(table_cells(copy->source, i) + copy->first * cell, table_cells(copy, i),
                   copy->count * cell);
}

static void describe_column(const struct table *table, uint32_t column, simctl_visitor *visitor)
{
    const struct column_def *def = &table->def->columns[column];
    visitor->values(visitor, def->name, def->type, table_cells(table, column), table->count);
}

/* A call for each column, not for each entity, keeps hashing cheap. */
void table_describe(const struct table *table, simctl_visitor *visitor)
{
    const struct table_def *def = table->def;
    visitor->enter(visitor, def->name, SIMCTL_NO_ID);
    uint32_t i = 0;
    while (i < def->column_count && strcmp(def->columns[i].name, "count") < 0)
        describe_column(table, i++, visitor);
    visitor->values(visitor, "count", SIMCTL_U32, &table->count, 1);
    while (i < def->column_count) describe_column(table, i++, visitor);
    visitor->leave(visitor);
}

void table_stream(struct table *table, struct stream *stream)
{
    stream_count(stream, &table->count, table->def->capacity);
    for (uint32_t i = 0; i < table->def->column_count; i++)
        stream_words(stream, table_cells(table, i), table->count);
}
