/* The canvas that a game is handed: it writes a display list. Child only. */
#ifndef SHOW_SKETCH_H
#define SHOW_SKETCH_H

#include "show/display.h"

struct sketch {
    simctl_canvas canvas; /* first, so that its calls can find the rest */
    struct lens lens;
    const struct metrics *metrics;
    struct mapping mapping, last_camera;
    uint8_t blend;

    uint8_t *bytes;
    size_t size, capacity;
    struct display_item *open_triangles; /* the last item, if more can be added to it */
    bool overflowed;
};

void sketch_start(struct sketch *sketch, const struct lens *lens, const struct metrics *metrics,
                  uint64_t tick, void *bytes, size_t capacity);

/* For sketch_shapes.c. Returns where the item's payload goes, or NULL if the list is full. */
void *sketch_add(struct sketch *sketch, struct display_item item);
void sketch_set_shapes(simctl_canvas *canvas);

static inline simctl_point sketch_map(const struct sketch *sketch, float x, float y)
{
    const struct mapping *mapping = &sketch->mapping;
    return (simctl_point){x * mapping->scale + mapping->offset.x,
                          y * mapping->scale + mapping->offset.y};
}

#endif
