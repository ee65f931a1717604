#include "shapes.h"

bool shapes_overlap(const struct shape *a, const struct shape *b, struct vec offset,
                    struct overlap *overlap)
{
    /* The gap between the two inner rectangles; negative along an axis on which they overlap. */
    struct vec gap = {fixed_abs(offset.x) - a->half.x - b->half.x,
                      fixed_abs(offset.y) - a->half.y - b->half.y};
    int32_t radius = a->radius + b->radius;
    int32_t widest = fixed_max(gap.x, gap.y);
    if (widest >= radius) return false;

    struct vec normal;
    if (gap.x > 0 && gap.y > 0) { /* corner to corner */
        if (vec_dot(gap, gap) >= (int64_t)radius * radius) return false;
        int32_t distance = vec_length(gap);
        normal = (struct vec){gap.x * FIXED_ONE / distance, gap.y * FIXED_ONE / distance};
        overlap->depth = radius - distance;
    } else { /* out through the nearest face */
        normal = gap.x >= gap.y ? (struct vec){FIXED_ONE, 0} : (struct vec){0, FIXED_ONE};
        overlap->depth = radius - widest;
    }
    overlap->normal.x = offset.x < 0 ? -normal.x : normal.x;
    overlap->normal.y = offset.y < 0 ? -normal.y : normal.y;
    return true;
}

static int32_t cast_circle(struct vec centre, int32_t radius, const struct ray *ray)
{
    if (vec_within(centre, ray->origin, radius)) return 0;
    struct vec to_centre = vec_sub(centre, ray->origin);
    int32_t ahead = (int32_t)(vec_dot(to_centre, ray->direction) / FIXED_ONE);
    int32_t aside = (int32_t)(vec_dot(to_centre, vec_turn(ray->direction)) / FIXED_ONE);
    if (ahead < 0 || fixed_abs(aside) > radius) return RAY_MISS;
    return fixed_max(0, ahead - fixed_root((uint32_t)(radius * radius - aside * aside)));
}

/* The part of a ray that lies within a box. */
struct stretch {
    int64_t enter, leave;
};

/* Narrows the stretch to where one coordinate is within `half` of `centre`. */
static void clip(struct stretch *stretch, int32_t centre, int32_t half, int32_t direction)
{
    if (direction == 0) {
        if (fixed_abs(centre) > half) stretch->leave = -1;
        return;
    }
    int32_t towards_far_face = direction > 0 ? half : -half;
    int64_t enter = (int64_t)(centre - towards_far_face) * FIXED_ONE / direction;
    int64_t leave = (int64_t)(centre + towards_far_face) * FIXED_ONE / direction;
    if (enter > stretch->enter) stretch->enter = enter;
    if (leave < stretch->leave) stretch->leave = leave;
}

static int32_t cast_box(struct vec centre, struct vec half, const struct ray *ray)
{
    struct stretch stretch = {0, ray->length};
    clip(&stretch, centre.x - ray->origin.x, half.x, ray->direction.x);
    clip(&stretch, centre.y - ray->origin.y, half.y, ray->direction.y);
    return stretch.enter <= stretch.leave ? (int32_t)stretch.enter : RAY_MISS;
}

static int32_t cast_capsule(const struct shape *shape, struct vec centre, const struct ray *ray)
{
    struct vec shaft = shape->half.x != 0 ? (struct vec){shape->half.x, shape->radius}
                                          : (struct vec){shape->radius, shape->half.y};
    int32_t first_end = cast_circle(vec_sub(centre, shape->half), shape->radius, ray);
    int32_t second_end = cast_circle(vec_add(centre, shape->half), shape->radius, ray);
    return fixed_min(cast_box(centre, shaft, ray), fixed_min(first_end, second_end));
}

int32_t shape_cast(const struct shape *shape, struct vec position, const struct ray *ray)
{
    int32_t distance = RAY_MISS;
    switch (shape->kind) {
    case SHAPE_CIRCLE: distance = cast_circle(position, shape->radius, ray); break;
    case SHAPE_BOX: distance = cast_box(position, shape->half, ray); break;
    case SHAPE_CAPSULE: distance = cast_capsule(shape, position, ray); break;
    case SHAPE_NONE: break;
    }
    return distance <= ray->length ? distance : RAY_MISS;
}
