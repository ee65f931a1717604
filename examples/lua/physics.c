/* The system in C: moves the bodies, bounces them, and counts their bumps for those in Lua. */
#include <stdint.h>

#include "components.h"

static void move(float *place, float *speed, float radius, float limit)
{
    *place += *speed;
    if ((*place < radius && *speed < 0) || (*place > limit - radius && *speed > 0))
        *speed = -*speed;
}

static void collide(struct body *a, struct body *b)
{
    float x = b->x - a->x;
    float y = b->y - a->y;
    float square = x * x + y * y;
    float reach = a->radius + b->radius;
    float closing = (a->dx - b->dx) * x + (a->dy - b->dy) * y;
    if (square >= reach * reach || closing <= 0) return;
    float share = closing / square;
    a->dx -= share * x;
    a->dy -= share * y;
    b->dx += share * x;
    b->dy += share * y;
    a->bumps++;
    b->bumps++;
}

void physics(struct components *components)
{
    struct body *bodies = components->bodies;
    for (int32_t i = 0; i < components->count; i++) {
        bodies[i].bumps = 0;
        move(&bodies[i].x, &bodies[i].dx, bodies[i].radius, components->width);
        move(&bodies[i].y, &bodies[i].dy, bodies[i].radius, components->height);
    }
    for (int32_t i = 0; i < components->count; i++)
        for (int32_t j = i + 1; j < components->count; j++) collide(&bodies[i], &bodies[j]);
}
