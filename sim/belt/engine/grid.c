#include "grid.h"

#include <string.h>

void grid_plan(struct grid *grid, float extent, uint32_t capacity, struct arena *arena)
{
    assert(capacity <= UINT16_MAX);
    *grid = (struct grid){.extent = extent, .cells_per_unit = GRID_SIDE / (2 * extent)};
    grid->starts = arena_take(arena, (GRID_CELLS + 1) * sizeof *grid->starts);
    grid->circles = arena_take(arena, capacity * sizeof *grid->circles);
    grid->unsorted = arena_take(arena, capacity * sizeof *grid->unsorted);
    grid->cells = arena_take(arena, capacity * sizeof *grid->cells);
}

/* A counting sort. Each cell's entry is first its end, and moves to its start as the cell fills. */
void grid_sort(struct grid *grid)
{
    uint16_t *starts = memset(grid->starts, 0, (GRID_CELLS + 1) * sizeof *starts);
    float largest = 0;
    for (uint32_t i = 0; i < grid->count; i++) {
        struct circle circle = grid->unsorted[i];
        uint32_t row = grid_line(grid, circle.centre.y);
        grid->cells[i] = (uint16_t)(row * GRID_SIDE + grid_line(grid, circle.centre.x));
        starts[grid->cells[i]]++;
        if (circle.radius > largest) largest = circle.radius;
    }
    grid->largest = largest;
    uint32_t total = 0;
    for (uint32_t cell = 0; cell <= GRID_CELLS; cell++) {
        total += starts[cell];
        starts[cell] = (uint16_t)total;
    }
    for (uint32_t i = grid->count; i-- > 0;)
        grid->circles[--starts[grid->cells[i]]] = grid->unsorted[i];
}
