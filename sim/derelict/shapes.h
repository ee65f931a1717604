/* Circles, boxes and capsules. Each is an upright rectangle grown by a radius, so one overlap test
 * serves every pair of them. */
#ifndef DERELICT_SHAPES_H
#define DERELICT_SHAPES_H

#include "fixed.h"

enum shape_kind { SHAPE_NONE, SHAPE_CIRCLE, SHAPE_BOX, SHAPE_CAPSULE };

struct shape {
    enum shape_kind kind;
    struct vec half; /* zero for a circle; zero along one axis for a capsule */
    int32_t radius;  /* zero for a box */
};

struct overlap {
    struct vec normal; /* the direction in which the first shape gets out soonest */
    int32_t depth;
};

struct ray {
    struct vec origin;
    struct vec direction;
    int32_t length;
};

/* The distance that a ray which hits nothing reports. */
#define RAY_MISS INT32_MAX

static inline struct shape shape_circle(int32_t radius)
{
    return (struct shape){.kind = SHAPE_CIRCLE, .radius = radius};
}

static inline struct shape shape_box(struct vec half)
{
    return (struct shape){.kind = SHAPE_BOX, .half = half};
}

/* `half` leads from the middle to the centre of an end, east or south. */
static inline struct shape shape_capsule(struct vec half, int32_t radius)
{
    return (struct shape){.kind = SHAPE_CAPSULE, .half = half, .radius = radius};
}

/* How far the shape reaches from its middle along each axis. */
static inline struct vec shape_reach(const struct shape *shape)
{
    return (struct vec){shape->half.x + shape->radius, shape->half.y + shape->radius};
}

static inline struct vec ray_point(const struct ray *ray, int32_t distance)
{
    return vec_add(ray->origin, vec_scale(ray->direction, distance));
}

/* `offset` is a's position less b's. Shapes that only touch do not overlap. */
bool shapes_overlap(const struct shape *a, const struct shape *b, struct vec offset,
                    struct overlap *overlap);

/* How far along the ray the shape begins: 0 if the ray starts inside it, or RAY_MISS. */
int32_t shape_cast(const struct shape *shape, struct vec position, const struct ray *ray);

#endif
