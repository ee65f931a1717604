/* The game's resources: the outline of each hull, and then of each shape of asteroid. */
#ifndef BELT_MODELS_H
#define BELT_MODELS_H

#include "world.h"

enum { MAX_CRATERS = 4 };

/* In units of its user's radius. */
struct model {
    uint32_t corner_count, crater_count;
    struct vec corners[MAX_CORNERS];
    struct {
        struct vec centre;
        float radius;
    } craters[MAX_CRATERS];
};

static inline uint32_t model_count(const struct scene *scene)
{
    return scene->hull_count + scene->belt.shapes;
}

/* `source` is the world, and `out` a model. */
void model_load(const void *source, uint32_t number, void *out);

bool model_contains(const struct model *model, struct vec point);

#endif
