#include "bodies.h"

struct handle bodies_add(struct bodies *bodies, struct body body)
{
    bool is_static = body.mass == 0;
    struct handle handle = pool_take(is_static ? &bodies->statics : &bodies->movers);
    if (handle_is_null(handle)) return handle;

    if (is_static) {
        grid_insert(&bodies->static_grid, body_area(&body), handle.slot);
        handle.slot += FIRST_STATIC;
    }
    body.previous = body.position;
    bodies->all[handle.slot] = body;
    return handle;
}

void bodies_remove(struct bodies *bodies, struct handle handle)
{
    if (!bodies_hold(bodies, handle)) return;
    if (handle.slot < FIRST_STATIC) {
        pool_release(&bodies->movers, handle.slot);
    } else {
        pool_release(&bodies->statics, handle.slot % POOL_SLOTS);
        grid_remove(&bodies->static_grid, handle.slot % POOL_SLOTS);
    }
    bodies->all[handle.slot] = (struct body){0};
}

void body_place(struct body *body, const struct ship *ship, struct vec position)
{
    if (ship_room_at(ship, position) != NO_ROOM) body->position = position;
}
