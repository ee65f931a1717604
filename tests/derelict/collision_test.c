/* Shapes, the solver, contact events and shots, with bare bodies in an empty room. */
#include "derelict/rays.h"
#include "derelict/rng.h"
#include "derelict/shots.h"
#include "derelict/solver.h"
#include "derelict/walls.h"

#include <criterion/criterion.h>
#include <string.h>

enum { ONE = FIXED_ONE, HALF = ONE / 2, QUARTER = ONE / 4, LOG_SIZE = 32 };

/* Each test is a process of its own, and starts with all of this zero. */
static struct ship ship;
static struct bodies bodies;
static struct contacts contacts;
static struct shots shots;
static struct solution solution;
static struct vec hub;
static char events[LOG_SIZE]; /* + for enter, = for stay, - for exit */
static struct shot_hit hits[LOG_SIZE];
static int32_t damages[LOG_SIZE];
static size_t hit_count;

static void set_up(void)
{
    ship_generate(&ship, 1);
    hub = ship.rooms[0].hub;
}

TestSuite(derelict_collision, .init = set_up, .timeout = 1800);

static struct vec spot(int32_t x, int32_t y)
{
    return vec_add(hub, (struct vec){x, y});
}

static struct body ball(int32_t x, int32_t y, uint8_t mass)
{
    return (struct body){
        .position = spot(x, y), .shape = shape_circle(QUARTER), .layer = LAYER_BEAST, .mass = mass};
}

static struct body *add(struct body body)
{
    return &bodies.all[bodies_add(&bodies, body).slot];
}

static struct handle handle_of(const struct body *body)
{
    return bodies_handle(&bodies, (uint32_t)(body - bodies.all));
}

static struct body *add_sensor(void)
{
    return add((struct body){.position = hub,
                             .shape = shape_box((struct vec){HALF, HALF}),
                             .layer = LAYER_AIRLOCK,
                             .listens = LAYER_BIT(LAYER_BEAST),
                             .is_trigger = true});
}

static bool is_at(const struct body *body, int32_t x, int32_t y)
{
    return vec_within(body->position, spot(x, y), 2);
}

static void log_event(void *context, const struct contact_event *event)
{
    (void)context;
    events[strlen(events)] = "+=-"[event->phase];
}

static void log_hit(void *context, const struct shot_hit *hit)
{
    (void)context;
    damages[hit_count] = hit->properties->damage;
    hits[hit_count++] = *hit;
}

static void run_with(int ticks, contact_handler *handler, void *context)
{
    for (int i = 0; i < ticks; i++) {
        solver_step(&bodies, &ship, &solution);
        shots_fly(&shots, &bodies, &solution.mover_grid, &ship, log_hit, NULL);
        contacts_deliver(&contacts, &solution.contacts, &bodies, handler, context);
    }
}

static void run(int ticks)
{
    run_with(ticks, log_event, NULL);
}

Test(derelict_collision, every_pair_of_shapes_overlaps_up_to_its_reach)
{
    const struct shape shapes[] = {shape_circle(300), shape_box((struct vec){500, 200}),
                                   shape_capsule((struct vec){400, 0}, 100),
                                   shape_capsule((struct vec){0, 600}, 150)};
    const int32_t widths[] = {300, 500, 500, 150};
    for (size_t a = 0; a < 4; a++) {
        for (size_t b = 0; b < 4; b++) {
            struct overlap overlap;
            int32_t reach = widths[a] + widths[b];
            cr_assert_not(shapes_overlap(&shapes[a], &shapes[b], (struct vec){reach, 0}, &overlap));
            cr_assert(
                shapes_overlap(&shapes[a], &shapes[b], (struct vec){10 - reach, 0}, &overlap));
            cr_assert(overlap.depth == 10 && overlap.normal.x == -ONE && overlap.normal.y == 0);
        }
    }
}

Test(derelict_collision, round_corners_are_round)
{
    struct shape circle = shape_circle(500);
    struct shape box = shape_box((struct vec){1000, 1000});
    struct overlap overlap;
    cr_assert_not(shapes_overlap(&circle, &box, (struct vec){1400, 1400}, &overlap));
    cr_assert(shapes_overlap(&circle, &box, (struct vec){1240, -1320}, &overlap));
    cr_assert_eq(overlap.depth, 100);
    cr_assert(vec_within(overlap.normal, (struct vec){ONE * 3 / 5, -ONE * 4 / 5}, 2));
}

Test(derelict_collision, the_lighter_body_gives_way_more)
{
    struct body *heavy = add(ball(0, 0, 3));
    struct body *light = add(ball(HALF - 400, 0, 1));
    run(1);
    cr_assert(is_at(heavy, -100, 0));
    cr_assert(is_at(light, HALF - 100, 0));
}

Test(derelict_collision, a_static_body_stays_and_pushes_out_through_its_nearest_face)
{
    struct body *block = add((struct body){
        .position = hub, .shape = shape_box((struct vec){2 * ONE, ONE}), .layer = LAYER_DOOR});
    struct body *inside = add(ball(ONE, -HALF - QUARTER, 255));
    run(1);
    cr_assert(is_at(block, 0, 0));
    cr_assert(is_at(inside, ONE, -ONE - QUARTER));
}

Test(derelict_collision, layers_let_a_body_pass)
{
    struct body *ghost = add(ball(0, 0, 1));
    struct body *other = add(ball(100, 0, 1));
    other->layer = LAYER_CREEP;
    ghost->passes = LAYER_BIT(LAYER_CREEP);
    run(1);
    cr_assert(is_at(ghost, 0, 0) && is_at(other, 100, 0));
    ghost->passes = LAYER_BIT(LAYER_DOOR);
    run(1);
    cr_assert_not(is_at(ghost, 0, 0));
}

Test(derelict_collision, a_body_slides_along_a_wall_into_the_corner)
{
    struct vec corner = ship.rooms[0].low;
    struct body *body = add(ball(0, 0, 1));
    body->position = vec_add(corner, (struct vec){2 * ONE, QUARTER});
    body->velocity = (struct vec){-200, -500};
    run(30);
    cr_assert_eq(body->position.x, corner.x + 2 * ONE - 30 * 200);
    run(30);
    cr_assert(body->position.x == corner.x + QUARTER && body->position.y == corner.y + QUARTER);
}

Test(derelict_collision, a_body_pushed_out_of_walls_overlaps_no_wall_tile)
{
    struct rng rng = rng_seeded(2, 0);
    struct shape block = shape_box((struct vec){HALF, HALF});
    struct shape shapes[] = {shape_circle(1700), shape_box((struct vec){1600, 1600})};
    int moved = 0;
    for (int i = 0; i < 40000; i++) {
        struct vec from = vec_add(ship.rooms[i % SHIP_ROOMS].hub, rng_offset(&rng, 8 * ONE));
        if (ship_room_at(&ship, from) == NO_ROOM) continue;
        const struct shape *shape = &shapes[rng_below(&rng, 2)];
        struct vec to = walls_push_out(&ship, shape, from);
        moved += !vec_within(from, to, 0);
        for (uint32_t side = 0; side < SIDES; side++) {
            struct vec step = ship_side_step(side);
            struct vec tile = {(to.x / ONE + step.x) * ONE + HALF,
                               (to.y / ONE + step.y) * ONE + HALF};
            struct overlap overlap;
            bool overlaps = ship_room_at(&ship, tile) == NO_ROOM &&
                            shapes_overlap(shape, &block, vec_sub(to, tile), &overlap);
            /* Rounding is coarse for a middle that starts a few units from a corner. */
            if (overlaps && overlap.depth > ONE / 50) cr_assert_fail("%d, %d", from.x, from.y);
        }
    }
    cr_assert_gt(moved, 1000);
}

Test(derelict_collision, no_crowd_squeezes_a_body_through_a_door)
{
    add((struct body){
        .position = hub, .shape = shape_box((struct vec){QUARTER, 9 * ONE}), .layer = LAYER_DOOR});
    for (int i = 0; i < 100; i++) {
        struct body *body = add(ball(-ONE - i / 10 * QUARTER, i % 10 * QUARTER, i % 7 ? 255 : 1));
        body->velocity.x = MAX_STEP;
    }
    run(200);
    for (int i = 0; i < 100; i++) cr_assert_lt(bodies.all[i].position.x, hub.x);
}

Test(derelict_collision, the_broad_phase_misses_no_pair)
{
    struct rng rng = rng_seeded(3, 0);
    for (int i = 0; i < 120; i++) {
        struct vec offset = rng_offset(&rng, 3 * ONE);
        struct body body = ball(offset.x, offset.y, i < 100);
        if (i >= 100) body.shape = shape_capsule((struct vec){i % 4 * ONE, 0}, QUARTER);
        body.is_trigger = true;
        body.listens = LAYER_BIT(LAYER_BEAST);
        add(body);
    }
    uint32_t expected = 0;
    for (int a = 0; a < 100; a++) {
        for (int b = a + 1; b < MAX_BODIES; b++) {
            struct vec offset = vec_sub(bodies.all[a].position, bodies.all[b].position);
            struct overlap overlap;
            expected +=
                2 * shapes_overlap(&bodies.all[a].shape, &bodies.all[b].shape, offset, &overlap);
        }
    }
    solver_step(&bodies, &ship, &solution);
    cr_assert(expected > 100 && expected < MAX_CONTACTS);
    cr_assert_eq(solution.contacts.count, expected);
}

Test(derelict_collision, a_trigger_reports_enter_stay_and_exit_and_blocks_nothing)
{
    add_sensor();
    struct body *walker = add(ball(-ONE, 0, 1));
    struct body *unheard = add(ball(0, HALF + 100, 1));
    unheard->layer = LAYER_CREEP;
    walker->velocity.x = QUARTER;
    run(9);
    cr_assert_str_eq(events, "+====-");
    cr_assert(is_at(walker, ONE + QUARTER, 0));
}

Test(derelict_collision, a_removed_body_exits_even_if_its_slot_is_reused)
{
    add_sensor();
    struct body *first = add(ball(0, 0, 1));
    run(2);
    bodies_remove(&bodies, handle_of(first));
    cr_assert_eq(add(ball(0, 0, 1)), first);
    run(2);
    cr_assert_str_eq(events, "+=-+=");
}

static void track_pairs(void *context, const struct contact_event *event)
{
    bool(*touching)[MAX_BODIES] = context;
    bool *pair = &touching[event->listener - bodies.all][event->other - bodies.all];
    if (*pair != (event->phase != CONTACT_ENTER)) cr_assert_fail("an event is out of turn");
    *pair = event->phase != CONTACT_EXIT;
}

Test(derelict_collision, events_keep_their_turns_in_a_crowd_that_overflows_the_contacts)
{
    static bool touching[MAX_BODIES][MAX_BODIES];
    struct rng rng = rng_seeded(4, 0);
    add_sensor();
    for (int i = 0; i < 60; i++) {
        struct body *body = add(ball(0, 0, 1));
        body->is_trigger = true;
        body->listens = i % 3 ? UINT32_MAX : 0;
        body->velocity = rng_offset(&rng, 100);
    }
    run_with(1, track_pairs, touching);
    cr_assert_eq(contacts.count, MAX_CONTACTS);
    run_with(100, track_pairs, touching);
    uint32_t pairs = 0;
    for (int i = 0; i < MAX_BODIES * MAX_BODIES; i++)
        pairs += touching[i / MAX_BODIES][i % MAX_BODIES];
    cr_assert(pairs > 0 && pairs < MAX_CONTACTS);
    cr_assert_eq(pairs, contacts.count);
}

static void teleport(void *context, const struct contact_event *event)
{
    if (event->phase == CONTACT_ENTER) body_place(event->other, &ship, *(struct vec *)context);
}

Test(derelict_collision, a_move_made_in_an_event_sticks)
{
    add_sensor()->is_trigger = false;
    struct body *body = add(ball(HALF, 0, 1));
    struct vec away = spot(-3 * ONE, ONE);
    run_with(1, teleport, &away);
    cr_assert(is_at(body, -3 * ONE, ONE));
    run_with(1, teleport, &away);
    cr_assert(is_at(body, -3 * ONE, ONE));

    body_place(body, &ship, (struct vec){-5, 0});
    cr_assert(is_at(body, -3 * ONE, ONE), "but not one into a wall");
}

Test(derelict_collision, rays_meet_each_shape_at_its_surface)
{
    struct shape circle = shape_circle(500);
    struct shape box = shape_box((struct vec){200, 400});
    struct shape capsule = shape_capsule((struct vec){0, 1000}, 500);
    struct ray ray = {{0, 0}, {ONE, 0}, 3000};
    cr_assert_eq(shape_cast(&circle, (struct vec){2000, 300}, &ray), 1600);
    cr_assert_eq(shape_cast(&box, (struct vec){2000, 300}, &ray), 1800);
    cr_assert_eq(shape_cast(&capsule, (struct vec){2000, 300}, &ray), 1500);
    cr_assert_eq(shape_cast(&capsule, (struct vec){2000, -1300}, &ray), 1600);

    const struct shape *shapes[] = {&circle, &box, &capsule};
    for (size_t i = 0; i < 3; i++) {
        cr_assert_eq(shape_cast(shapes[i], (struct vec){100, 0}, &ray), 0);
        cr_assert_eq(shape_cast(shapes[i], (struct vec){2000, 1600}, &ray), RAY_MISS);
        cr_assert_eq(shape_cast(shapes[i], (struct vec){-1000, 0}, &ray), RAY_MISS);
        cr_assert_eq(shape_cast(shapes[i], (struct vec){3600, 0}, &ray), RAY_MISS);
    }
}

static struct shot_properties bullet(int32_t speed, uint32_t pierce)
{
    return (struct shot_properties){.damage = 7,
                                    .speed = speed,
                                    .range = 100 * ONE,
                                    .layers = CREATURE_LAYERS | OBSTACLE_LAYERS,
                                    .pierce = pierce};
}

static void fire_east(struct shot_properties properties)
{
    shots_fire(&shots, &properties, (struct handle){0}, spot(-3 * ONE, 0), (struct vec){ONE, 0});
}

Test(derelict_collision, a_shot_takes_time_to_travel)
{
    struct body *target = add(ball(0, 0, 1));
    fire_east(bullet(ONE, 0));
    run(2);
    cr_assert_eq(hit_count, 0);
    run(1);
    cr_assert(hit_count == 1 && hits[0].body == target);
    cr_assert(vec_within(hits[0].position, spot(-QUARTER, 0), 1));
    cr_assert_eq(shots.pool.count, 0);
}

Test(derelict_collision, a_fast_shot_hits_the_nearest_solid_thing_on_its_layers)
{
    add(ball(2 * ONE, 0, 1));
    add(ball(3 * ONE, 0, 0));
    struct body *nearest = add(ball(ONE, 0, 1));
    add(ball(0, 0, 1))->is_trigger = true;
    add(ball(-ONE, 0, 1))->layer = LAYER_MARINE;
    struct body *shooter = add(ball(-3 * ONE, 0, 1));
    struct shot_properties properties = bullet(50 * ONE, 0);
    shots_fire(&shots, &properties, handle_of(shooter), shooter->position, (struct vec){ONE, 0});
    run(3);
    cr_assert(hit_count == 1 && hits[0].body == nearest);
}

Test(derelict_collision, a_shot_pierces_so_many_creatures_in_order_and_each_once)
{
    struct body *targets[4];
    for (int i = 3; i >= 0; i--) targets[i] = add(ball(i * HALF, 0, 1));
    for (int32_t speed = ONE / 10; speed < 20 * ONE; speed *= 10) {
        hit_count = 0;
        fire_east(bullet(speed, 2));
        run(100);
        cr_assert_eq(hit_count, 3);
        for (int i = 0; i < 3; i++) cr_assert_eq(hits[i].body, targets[i]);
    }
}

Test(derelict_collision, no_shot_pierces_a_door_or_a_wall)
{
    struct body *door = add(ball(0, 0, 0));
    door->layer = LAYER_DOOR;
    add(ball(ONE, 0, 1));
    struct shot_properties properties = bullet(50 * ONE, MAX_PIERCE);
    fire_east(properties);
    shots_fire(&shots, &properties, (struct handle){0}, spot(0, -ONE), (struct vec){0, -ONE});
    run(1);
    cr_assert(hit_count == 2 && hits[0].body == door && hits[1].body == NULL);
    cr_assert_eq(hits[1].position.y, ship.rooms[0].low.y);
    cr_assert_not(rays_can_see(&bodies, &ship, spot(-ONE, 0), spot(ONE, 0)));
    door->is_trigger = true;
    cr_assert(rays_can_see(&bodies, &ship, spot(-ONE, 0), spot(ONE, 0)));
}

Test(derelict_collision, a_shot_ends_at_its_range)
{
    add(ball(0, 0, 1));
    struct shot_properties properties = bullet(2 * ONE, 0);
    properties.range = 2 * ONE + HALF;
    fire_east(properties);
    run(2);
    cr_assert(hit_count == 0 && shots.pool.count == 0);
}

Test(derelict_collision, shots_share_and_keep_the_properties_they_were_fired_with)
{
    add(ball(0, 0, 1));
    struct shot_properties properties = bullet(ONE, 0);
    fire_east(properties);
    run(1);
    fire_east(properties);
    cr_assert(shots.profile_pool.count == 1 && shots.profiles[0].users == 2);
    properties.damage = 99;
    fire_east(properties);
    cr_assert_eq(shots.profile_pool.count, 2);

    run(2);
    cr_assert_eq(shots.profiles[0].users, 1);
    run(1);
    cr_assert(hit_count == 3 && damages[0] == 7 && damages[1] == 7 && damages[2] == 99);
    cr_assert_eq(shots.profile_pool.count, 0);
}

Test(derelict_collision, a_full_pool_drops_the_shot_and_leaks_no_profile)
{
    for (int i = 0; i < POOL_SLOTS + 5; i++) fire_east(bullet(1 + i, 0));
    cr_assert(shots.pool.count == POOL_SLOTS && shots.profile_pool.count == POOL_SLOTS);
}
