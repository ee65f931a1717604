#include "solver.h"

#include "walls.h"

#include <string.h>

static void note_contact(struct contacts *contacts, const struct bodies *bodies, uint32_t listener,
                         uint32_t other)
{
    if (contacts->count == MAX_CONTACTS) return;
    contacts->all[contacts->count++] =
        (struct contact){bodies_handle(bodies, listener), bodies_handle(bodies, other)};
}

/* The lighter body gives way more, and a static one not at all. */
static void push_apart(struct body *mover, struct body *other, const struct overlap *overlap)
{
    int32_t share = overlap->depth;
    if (other->mass != 0) {
        share = overlap->depth * other->mass / (mover->mass + other->mass);
        struct vec recoil = vec_scale(overlap->normal, overlap->depth - share);
        other->position = vec_sub(other->position, recoil);
    }
    mover->position = vec_add(mover->position, vec_scale(overlap->normal, share));
}

static void collide(struct bodies *bodies, uint32_t mover_slot, uint32_t other_slot,
                    struct contacts *contacts)
{
    struct body *mover = &bodies->all[mover_slot];
    struct body *other = &bodies->all[other_slot];
    struct overlap overlap;
    struct vec offset = vec_sub(mover->position, other->position);
    if (!shapes_overlap(&mover->shape, &other->shape, offset, &overlap)) return;

    uint32_t mover_bit = LAYER_BIT(mover->layer);
    uint32_t other_bit = LAYER_BIT(other->layer);
    bool passes = mover->is_trigger || other->is_trigger || (mover->passes & other_bit) ||
                  (other->passes & mover_bit);
    if (!passes) push_apart(mover, other, &overlap);
    if (mover->listens & other_bit) note_contact(contacts, bodies, mover_slot, other_slot);
    if (other->listens & mover_bit) note_contact(contacts, bodies, other_slot, mover_slot);
}

/* A body meets only those that went into the grid before it, so each pair comes up once. */
static void move_among_movers(struct bodies *bodies, uint32_t slot, struct solution *solution)
{
    struct body *body = &bodies->all[slot];
    body->previous = body->position;
    body->position = vec_add(body->position, body->velocity);

    struct grid_area area = body_area(body);
    struct slots nearby = grid_query(&solution->mover_grid, area);
    grid_insert(&solution->mover_grid, area, slot);
    while (slots_any(nearby)) collide(bodies, slot, slots_pop(&nearby), &solution->contacts);
}

/* Static bodies and then walls have the last word. */
static void settle(struct bodies *bodies, const struct ship *ship, uint32_t slot,
                   struct solution *solution)
{
    struct body *body = &bodies->all[slot];
    struct vec step = vec_sub(body->position, body->previous);
    body->position.x = body->previous.x + fixed_clamp(step.x, -MAX_STEP, MAX_STEP);
    body->position.y = body->previous.y + fixed_clamp(step.y, -MAX_STEP, MAX_STEP);

    struct slots nearby = grid_query(&bodies->static_grid, body_area(body));
    while (slots_any(nearby)) {
        collide(bodies, slot, FIRST_STATIC + slots_pop(&nearby), &solution->contacts);
    }

    struct tile tile = ship->tiles[ship_tile_at(body->position)];
    if (tile.room == NO_ROOM) body->position = body->previous;
    if (tile.walls != 0) body->position = walls_push_out(ship, &body->shape, body->position);

    /* Shots look for the body where it ended up. */
    struct vec pushed = vec_sub(body->position, vec_add(body->previous, body->velocity));
    if (!vec_is_zero(pushed)) grid_insert(&solution->mover_grid, body_area(body), slot);
}

void solver_step(struct bodies *bodies, const struct ship *ship, struct solution *solution)
{
    memset(&solution->mover_grid, 0, sizeof solution->mover_grid);
    solution->contacts.count = 0;
    for (struct slots left = bodies->movers.live; slots_any(left);) {
        move_among_movers(bodies, slots_pop(&left), solution);
    }
    for (struct slots left = bodies->movers.live; slots_any(left);) {
        settle(bodies, ship, slots_pop(&left), solution);
    }
}
