/* Each body works out its own half of a collision, from where both were when the tick began. So
 * no job needs another's result, and the order of the jobs cannot matter. */
#include "subsystems.h"

#include "engine/grid.h"
#include "models.h"
#include "rules.h"

enum { SHIP_TAG = 1 << 16 }; /* a circle's tag is a row, with this for a ship's */

#define SOLID_PART 0.85f /* bodies bump as circles, a little smaller than their outlines */
#define BOUNCE 0.6f
#define CRASH_SPEED 1.5f

struct physics_view {
    const struct scene *scene;
    const struct resources *models;
    uint32_t tick;
    struct bodies *asteroids;
    struct ships *ships;
    struct grid grid;
};

/* Places and sizes go into the grid, and what is needed only on contact into the copy. */
static void copy_bodies(struct physics_view *view, struct bodies *copy, uint32_t tag)
{
    const struct bodies *bodies = (const struct bodies *)copy->table.source;
    table_fetch(&copy->table);
    for (uint32_t row = 0; row < bodies->table.count; row++)
        if (bodies->arrives[row] <= view->tick)
            grid_add(&view->grid,
                     (struct circle){PLACE(bodies, row), bodies->radius[row], tag | row});
}

static void fill_physics_view(void *context)
{
    struct physics_view *view = context;
    copy_bodies(view, view->asteroids, 0);
    copy_bodies(view, &view->ships->body, SHIP_TAG);
    grid_sort(&view->grid);
}

static const struct bodies *bodies_of(const struct physics_view *view, const struct circle *circle)
{
    return circle->tag & SHIP_TAG ? &view->ships->body : view->asteroids;
}

struct motion {
    struct vec place, velocity;
    struct change hardest; /* of its collisions */
};

static struct motion collide(const struct physics_view *view, const struct bodies *mine,
                             uint32_t row, uint32_t tag)
{
    struct vec place = PLACE(mine, row);
    struct vec velocity = VELOCITY(mine, row);
    float radius = mine->radius[row];
    struct motion motion = {.place = place, .velocity = velocity};
    if (mine->arrives[row] > view->tick) return motion;
    tag |= mine->table.first + row;
    struct grid_search search = grid_search(&view->grid, place, radius);
    for (const struct circle *other; (other = grid_next(&search)) != NULL;) {
        if (other->tag == tag) continue;
        struct vec apart = vec_sub(place, other->centre);
        float overlap = (radius + other->radius) * SOLID_PART - vec_length(apart);
        if (overlap <= 0) continue;
        const struct bodies *others = bodies_of(view, other);
        struct vec normal = vec_unit(apart, vec(tag < other->tag ? -1 : 1, 0));
        float mass = other->radius * other->radius;
        float share = mass / (mass + radius * radius);
        float closing = vec_dot(vec_sub(VELOCITY(others, other->tag % SHIP_TAG), velocity), normal);
        motion.place = vec_along(motion.place, normal, real_clamp(overlap * share * 0.5f, 0, 3));
        if (closing <= 0) continue;
        motion.velocity = vec_along(motion.velocity, normal, closing * share * (1 + BOUNCE));
        if (closing * share <= motion.hardest.amount) continue;
        motion.hardest = (struct change){.kind = CHANGE_CRASH,
                                         .subject = mine->id[row],
                                         .other = others->id[other->tag % SHIP_TAG],
                                         .amount = closing * share,
                                         .place = vec_along(place, normal, -radius * SOLID_PART)};
    }
    return motion;
}

static struct vec gravity_at(const struct scene *scene, struct vec place, float distance)
{
    if (distance < scene->planet.radius) return vec(0, 0);
    return vec_scale(place, -scene->planet.gravity / (distance * distance * distance));
}

static void move_asteroids(const void *context, void *rows, struct change_queue *out)
{
    const struct physics_view *view = context;
    const struct scene *scene = view->scene;
    struct bodies *mine = rows;
    for (uint32_t row = 0; row < mine->table.count; row++) {
        struct motion motion = collide(view, mine, row, 0);
        float distance = vec_length(motion.place);
        struct vec velocity = vec_add(motion.velocity, gravity_at(scene, motion.place, distance));
        velocity = vec_limit(velocity, SPEED_LIMIT);
        put_vec(mine->vx, mine->vy, row, velocity);
        put_vec(mine->x, mine->y, row, vec_add(motion.place, velocity));
        float spin = (float)((int32_t)(mine->id[row] * 2654435761U >> 24) - 128) / 512;
        put_vec(mine->facing_x, mine->facing_y, row,
                vec_turn(FACING(mine, row), spin / mine->radius[row]));
        if (distance < scene->planet.radius || distance > scene_edge(scene))
            changes_post(out, (struct change){.kind = CHANGE_LOST, .subject = mine->id[row]});
    }
}

/* Engines hold a ship against gravity, and bring it toward the velocity that the stick asks for. */
static void move_ship(const struct physics_view *view, struct ships *mine, uint32_t row,
                      struct change_queue *out)
{
    const struct scene *scene = view->scene;
    struct bodies *body = &mine->body;
    struct motion motion = collide(view, body, row, SHIP_TAG);
    if (motion.hardest.amount > CRASH_SPEED) changes_post(out, motion.hardest);

    struct vec move = stick_vec(mine->move_x[row], mine->move_y[row]);
    struct vec aim = stick_vec(mine->aim_x[row], mine->aim_y[row]);
    float speed = scene->hulls[body->model[row]].speed;
    if (mine->buttons[row] & BUTTON_BOOST) speed *= 1.6f;
    struct vec wanted = vec_sub(vec_scale(move, speed), motion.velocity);
    struct vec velocity = vec_limit(vec_along(motion.velocity, wanted, 0.04f), SPEED_LIMIT);
    struct vec place = vec_add(motion.place, velocity);

    float distance = vec_length(place);
    float allowed =
        real_clamp(distance, scene->planet.radius + body->radius[row], scene_edge(scene));
    if (allowed != distance) {
        struct vec outward = vec_unit(place, vec(1, 0));
        place = vec_scale(outward, allowed);
        velocity = vec_along(velocity, outward, -vec_dot(velocity, outward));
    }
    struct vec facing = FACING(body, row);
    facing = vec_steer(facing, vec_unit(aim, vec_unit(move, facing)), 3 / body->radius[row]);
    put_vec(body->x, body->y, row, place);
    put_vec(body->vx, body->vy, row, velocity);
    put_vec(body->facing_x, body->facing_y, row, facing);
}

static void move_ships(const void *context, void *rows, struct change_queue *out)
{
    const struct physics_view *view = context;
    struct ships *mine = rows;
    for (uint32_t row = 0; row < mine->body.table.count; row++)
        if (mine->body.arrives[row] <= view->tick) move_ship(view, mine, row, out);
}

/* A shot is tried at the middle and the end of its step, which are closer than anything is wide.
 * It passes through its own fleet. */
static bool find_hit(const struct physics_view *view, uint32_t pilot, struct vec end,
                     struct vec step, struct change *hit)
{
    struct vec middle = vec_along(end, step, -0.5f);
    struct grid_search search = grid_search(&view->grid, end, SHOT_SPEED * 0.75f);
    for (const struct circle *circle; (circle = grid_next(&search)) != NULL;) {
        const struct bodies *bodies = bodies_of(view, circle);
        uint32_t row = circle->tag % SHIP_TAG;
        if (circle->tag & SHIP_TAG &&
            fleet_of(view->scene, view->ships->pilot[row]) == fleet_of(view->scene, pilot))
            continue;
        const struct model *model = resource_get(view->models, bodies->model[row]);
        struct vec turn = vec_scale(FACING(bodies, row), 1 / circle->radius);
        for (int i = 0; i < 2; i++) {
            hit->place = i == 0 ? middle : end;
            if (!model_contains(model, vec_unrotate(vec_sub(hit->place, circle->centre), turn)))
                continue;
            hit->subject = bodies->id[row];
            return true;
        }
    }
    return false;
}

static void move_shots(const void *context, void *rows, struct change_queue *out)
{
    const struct physics_view *view = context;
    struct shots *mine = rows;
    for (uint32_t row = 0; row < mine->table.count; row++) {
        struct vec place = PLACE(mine, row);
        float distance = vec_length(place);
        struct vec velocity =
            vec_add(VELOCITY(mine, row), gravity_at(view->scene, place, distance));
        place = vec_add(place, velocity);
        put_vec(mine->x, mine->y, row, place);
        put_vec(mine->vx, mine->vy, row, velocity);
        struct change hit = {.kind = CHANGE_SHOT_HIT, .other = mine->id[row]};
        if (mine->expires[row] <= view->tick || distance < view->scene->planet.radius)
            changes_post(out, (struct change){.kind = CHANGE_LOST, .subject = mine->id[row]});
        else if (find_hit(view, mine->pilot[row], place, velocity, &hit))
            changes_post(out, hit);
    }
}

#define MOTION (BODY(x) | BODY(y) | BODY(vx) | BODY(vy) | BODY(facing_x) | BODY(facing_y))
#define SHOT(member) COLUMN(struct shots, member)

static const struct system_def ship_system = {.subsystem = "physics",
                                              .name = "move ships",
                                              .run = move_ships,
                                              .reads = BODY_COLUMNS | SHIP(move_x) | SHIP(move_y) |
                                                       SHIP(aim_x) | SHIP(aim_y) | SHIP(buttons),
                                              .writes = MOTION,
                                              .rows_per_job = MAX_SHIPS,
                                              .changes_per_row = 1};

static const struct system_def asteroid_system = {.subsystem = "physics",
                                                  .name = "move asteroids",
                                                  .run = move_asteroids,
                                                  .reads = BODY(id) | BODY(radius) | BODY(arrives),
                                                  .writes = MOTION,
                                                  .rows_per_job = 256,
                                                  .changes_per_row = 1};

static const struct system_def shot_system = {.subsystem = "physics",
                                              .name = "move shots",
                                              .run = move_shots,
                                              .reads = SHOT(id) | SHOT(expires) | SHOT(pilot),
                                              .writes = SHOT(x) | SHOT(y) | SHOT(vx) | SHOT(vy),
                                              .rows_per_job = 256,
                                              .changes_per_row = 1};

void physics_schedule(struct schedule *schedule, struct belt *game)
{
    static const struct subsystem_def physics = {"physics", fill_physics_view};
    struct arena *arena = schedule->arena;
    struct table *asteroids = &game->asteroids.table;
    struct table *ships = &game->ships.body.table;
    struct physics_view *view = arena_take(arena, sizeof *view);
    uint32_t columns =
        BODY(id) | BODY(vx) | BODY(vy) | BODY(facing_x) | BODY(facing_y) | BODY(model);
    *view = (struct physics_view){
        .scene = &game->world->scene, .models = &game->models, .tick = game->tick};
    view->asteroids = table_plan_copy(asteroids, columns, 0, asteroids->count, arena);
    view->ships = table_plan_copy(ships, columns | SHIP(pilot), 0, ships->count, arena);
    grid_plan(&view->grid, scene_edge(view->scene), asteroids->count + ships->count, arena);
    schedule_subsystem(schedule, &physics, view);
    schedule_system(schedule, &ship_system, view, ships);
    schedule_system(schedule, &asteroid_system, view, asteroids);
    schedule_system(schedule, &shot_system, view, &game->shots.table);
}
