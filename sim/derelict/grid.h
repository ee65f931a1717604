/* The broad phase. Each column and each row of a coarse grid keeps the set of bodies that reach
 * into it, so a cell's bodies are those in both its column and its row. No cell can overflow, and a
 * query names each body once, in slot order. It is all inline because the solver lives in it. */
#ifndef DERELICT_GRID_H
#define DERELICT_GRID_H

#include "pool.h"
#include "ship.h"

enum {
    GRID_CELL = 2 * FIXED_ONE,
    GRID_COLUMNS = SHIP_WIDTH * FIXED_ONE / GRID_CELL,
    GRID_ROWS = SHIP_HEIGHT * FIXED_ONE / GRID_CELL
};

struct grid {
    struct slots columns[GRID_COLUMNS];
    struct slots rows[GRID_ROWS];
};

/* A run of columns or of rows, both ends included. */
struct grid_run {
    uint32_t first, last;
};

struct grid_area {
    struct grid_run columns, rows;
};

static inline struct grid_run grid_run_of(int32_t middle, int32_t reach, int32_t lines)
{
    int32_t edge = lines * GRID_CELL - 1;
    return (struct grid_run){(uint32_t)fixed_clamp(middle - reach, 0, edge) / GRID_CELL,
                             (uint32_t)fixed_clamp(middle + reach, 0, edge) / GRID_CELL};
}

static inline struct grid_area grid_area_of(struct vec middle, struct vec reach)
{
    return (struct grid_area){grid_run_of(middle.x, reach.x, GRID_COLUMNS),
                              grid_run_of(middle.y, reach.y, GRID_ROWS)};
}

/* Most runs are one or two lines long. Taking both ends first spares a branch that the processor
 * could not predict. */
static inline void grid_mark(struct slots *lines, struct grid_run run, struct slots added)
{
    struct slots first = slots_union(lines[run.first], added);
    struct slots last = slots_union(lines[run.last], added);
    lines[run.first] = first;
    lines[run.last] = last;
    for (uint32_t i = run.first + 1; i < run.last; i++) lines[i] = slots_union(lines[i], added);
}

static inline struct slots grid_gather(const struct slots *lines, struct grid_run run)
{
    struct slots found = slots_union(lines[run.first], lines[run.last]);
    for (uint32_t i = run.first + 1; i < run.last; i++) found = slots_union(found, lines[i]);
    return found;
}

static inline void grid_insert(struct grid *grid, struct grid_area area, uint32_t slot)
{
    grid_mark(grid->columns, area.columns, slots_only(slot));
    grid_mark(grid->rows, area.rows, slots_only(slot));
}

static inline void grid_remove(struct grid *grid, uint32_t slot)
{
    struct slots gone = slots_only(slot);
    for (uint32_t i = 0; i < GRID_COLUMNS; i++) {
        grid->columns[i] = slots_without(grid->columns[i], gone);
    }
    for (uint32_t i = 0; i < GRID_ROWS; i++) grid->rows[i] = slots_without(grid->rows[i], gone);
}

/* Every body that reaches into the area, and some that are only near it. */
static inline struct slots grid_query(const struct grid *grid, struct grid_area area)
{
    return slots_common(grid_gather(grid->columns, area.columns),
                        grid_gather(grid->rows, area.rows));
}

#endif
