#include "models.h"

#include <string.h>

#include "engine/dice.h"

static void carve_asteroid(struct model *model, struct dice *dice)
{
    model->corner_count = 9 + dice_below(dice, MAX_CORNERS - 9 + 1);
    float squash = dice_between(dice, 0.78f, 1);
    for (uint32_t i = 0; i < model->corner_count; i++) {
        float step = (float)(int32_t)i + dice_between(dice, 0, 0.6f);
        struct vec corner = vec_of_turn(step / (float)(int32_t)model->corner_count);
        corner = vec_scale(corner, dice_between(dice, 0.78f, 1));
        model->corners[i] = vec(corner.x, corner.y * squash);
    }
    model->crater_count = 1 + dice_below(dice, MAX_CRATERS);
    for (uint32_t i = 0; i < model->crater_count; i++) {
        struct vec direction = model->corners[i * model->corner_count / model->crater_count];
        model->craters[i].centre = vec_scale(direction, dice_between(dice, 0.3f, 0.6f));
        model->craters[i].radius = dice_between(dice, 0.07f, 0.18f);
    }
}

void model_load(const void *source, uint32_t number, void *out)
{
    const struct world *world = source;
    struct model *model = memset(out, 0, sizeof *model);
    if (number >= world->scene.hull_count) {
        struct dice dice = dice_for(number, (uint32_t)world->seed);
        carve_asteroid(model, &dice);
        return;
    }
    const struct hull *hull = &world->scene.hulls[number];
    model->corner_count = hull->corner_count;
    for (uint32_t i = 0; i < hull->corner_count; i++)
        model->corners[i] = vec_limit(hull->outline[i], 1);
}

/* Counts the edges that cross the ray from the point toward +x. */
bool model_contains(const struct model *model, struct vec point)
{
    bool is_inside = false;
    struct vec from = vec_sub(model->corners[model->corner_count - 1], point);
    for (uint32_t i = 0; i < model->corner_count; i++) {
        struct vec to = vec_sub(model->corners[i], point);
        if ((from.y > 0) != (to.y > 0) && (vec_cross(from, to) > 0) == (to.y > 0))
            is_inside = !is_inside;
        from = to;
    }
    return is_inside;
}
