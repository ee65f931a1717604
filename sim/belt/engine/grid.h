/* The broad phase: circles sorted by the square cell that holds their centre. It is built anew each
 * tick, and cells that are side by side are so in memory too. */
#ifndef BELT_ENGINE_GRID_H
#define BELT_ENGINE_GRID_H

#include "real.h"

#include "arena.h"

enum { GRID_SIDE = 64, GRID_CELLS = GRID_SIDE * GRID_SIDE };

struct circle {
    struct vec centre;
    float radius;
    uint32_t tag; /* the caller's */
};

struct grid {
    float extent, cells_per_unit;
    float largest; /* radius */
    uint32_t count;
    struct circle *circles;
    uint16_t *starts; /* by cell, with one more for the end */
    struct circle *unsorted;
    uint16_t *cells; /* of the unsorted */
};

/* It covers -extent to extent, and what lies outside counts as on the rim. */
void grid_plan(struct grid *grid, float extent, uint32_t capacity, struct arena *arena);

/* Add all, then sort. Within a cell they stay in the order they were added. */
static inline void grid_add(struct grid *grid, struct circle circle)
{
    grid->unsorted[grid->count++] = circle;
}

void grid_sort(struct grid *grid);

static inline uint32_t grid_line(const struct grid *grid, float coordinate)
{
    float line = (coordinate + grid->extent) * grid->cells_per_unit;
    return line > 0 ? (uint32_t)(int32_t)(line < GRID_SIDE - 1 ? line : GRID_SIDE - 1) : 0;
}

/* A walk over the circles that touch a given one. */
struct grid_search {
    const struct grid *grid;
    struct vec centre;
    float radius;
    uint32_t cell, last_cell, width; /* where rows of cells start */
    uint32_t at, end;
};

static inline struct grid_search grid_search(const struct grid *grid, struct vec centre,
                                             float radius)
{
    float reach = radius + grid->largest;
    uint32_t left = grid_line(grid, centre.x - reach);
    return (struct grid_search){.grid = grid,
                                .centre = centre,
                                .radius = radius,
                                .cell = grid_line(grid, centre.y - reach) * GRID_SIDE + left,
                                .last_cell = grid_line(grid, centre.y + reach) * GRID_SIDE + left,
                                .width = grid_line(grid, centre.x + reach) + 1 - left};
}

/* NULL after the last. */
static inline const struct circle *grid_next(struct grid_search *search)
{
    for (;;) {
        while (search->at < search->end) {
            const struct circle *circle = &search->grid->circles[search->at++];
            struct vec apart = vec_sub(circle->centre, search->centre);
            float reach = circle->radius + search->radius;
            if (vec_dot(apart, apart) < reach * reach) return circle;
        }
        if (search->cell > search->last_cell) return NULL;
        search->at = search->grid->starts[search->cell];
        search->end = search->grid->starts[search->cell + search->width];
        search->cell += GRID_SIDE;
    }
}

#endif
