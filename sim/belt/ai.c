/* The AI patrols a route, circles the enemy that it has picked, and steers round asteroids. */
#include "subsystems.h"

#include "engine/grid.h"
#include "rules.h"

enum { SIGHT = 850, FIGHTING_RANGE = 330, LOOKOUT = 230, WAYPOINT_RADIUS = 160, HEADINGS = 24 };

struct ai_view {
    const struct belt *game; /* only for fill_ai_view */
    const struct scene *scene;
    uint32_t tick;
    struct ships *ships;
    struct grid asteroids;
    struct vec headings[HEADINGS];
    struct vec waypoints[MAX_SHIPS]; /* by pilot */
};

static void fill_ai_view(void *context)
{
    struct ai_view *view = context;
    const struct belt *game = view->game;
    const struct bodies *asteroids = &game->asteroids;
    table_fetch(&view->ships->body.table);
    for (uint32_t row = 0; row < asteroids->table.count; row++)
        grid_add(&view->asteroids,
                 (struct circle){PLACE(asteroids, row), asteroids->radius[row], 0});
    grid_sort(&view->asteroids);
    for (uint32_t pilot = 0; pilot < game->pilots.table.count; pilot++) {
        const uint32_t *route = heap_data(&game->heap, game->routes[pilot]);
        memcpy(&view->waypoints[pilot], route + heap_size(&game->heap, game->routes[pilot]) - 2,
               sizeof(struct vec));
    }
    for (int i = 0; i < HEADINGS; i++) view->headings[i] = vec_of_turn((float)i / HEADINGS);
}

/* The nearest enemy in sight, with a liking for the one that it has. */
static uint32_t pick_target(const struct ai_view *view, uint32_t self, entity present)
{
    const struct ships *ships = view->ships;
    uint32_t fleet = fleet_of(view->scene, ships->pilot[self]);
    uint32_t best = NO_ROW;
    float nearest = SIGHT;
    for (uint32_t row = 0; row < ships->body.table.count; row++) {
        float distance = vec_length(vec_sub(PLACE(&ships->body, row), PLACE(&ships->body, self)));
        if (ships->body.id[row] == present) distance *= 0.7f;
        if (distance >= nearest || ships->body.arrives[row] > view->tick ||
            fleet_of(view->scene, ships->pilot[row]) == fleet)
            continue;
        nearest = distance;
        best = row;
    }
    return best;
}

/* Scores each heading by how near it is to the wanted one, less what lies in its way. */
static struct vec clearest_heading(const struct ai_view *view, uint32_t self, struct vec wanted)
{
    const struct bodies *body = &view->ships->body;
    struct vec place = PLACE(body, self);
    float scores[HEADINGS];
    for (int i = 0; i < HEADINGS; i++)
        scores[i] = vec_dot(view->headings[i], vec_along(wanted, VELOCITY(body, self), 0.08f));
    struct grid_search search = grid_search(&view->asteroids, place, LOOKOUT);
    for (const struct circle *rock; (rock = grid_next(&search)) != NULL;) {
        struct vec apart = vec_sub(rock->centre, place);
        float clearance = rock->radius + body->radius[self] + 8;
        float danger = rock->radius * 14 / (vec_length(apart) + 20);
        for (int i = 0; i < HEADINGS; i++) {
            float miss = fabsf(vec_cross(view->headings[i], apart));
            if (miss < clearance && vec_dot(view->headings[i], apart) > 0) scores[i] -= danger;
        }
    }
    int best = 0;
    for (int i = 1; i < HEADINGS; i++)
        if (scores[i] > scores[best]) best = i;
    return view->headings[best];
}

/* Ships of one fleet would otherwise end up in one spot. */
static struct vec elbow_room(const struct ai_view *view, uint32_t self)
{
    const struct bodies *body = &view->ships->body;
    struct vec push = vec(0, 0);
    for (uint32_t row = 0; row < body->table.count; row++) {
        struct vec apart = vec_sub(PLACE(body, self), PLACE(body, row));
        if (vec_dot(apart, apart) < 170 * 170) push = vec_add(push, vec_unit(apart, vec(0, 0)));
    }
    return push;
}

static void fly(const struct ai_view *view, struct ships *mine, uint32_t row,
                struct change_queue *out)
{
    const struct bodies *body = &view->ships->body;
    uint32_t self = mine->body.table.first + row;
    uint32_t pilot = view->ships->pilot[self];
    struct vec place = PLACE(body, self);
    struct vec to_waypoint = vec_sub(view->waypoints[pilot], place);
    if (vec_length(to_waypoint) < WAYPOINT_RADIUS)
        changes_post(out, (struct change){.kind = CHANGE_AT_WAYPOINT, .subject = body->id[self]});

    uint32_t target = pick_target(view, self, mine->target[row]);
    struct vec wanted = vec_unit(to_waypoint, vec(1, 0));
    struct vec aim = vec(0, 0);
    if (target != NO_ROW) {
        struct vec apart = vec_sub(PLACE(body, target), place);
        struct vec toward = vec_unit(apart, vec(1, 0));
        float urge = real_clamp((vec_length(apart) - FIGHTING_RANGE) / 120, -2, 2);
        wanted = vec_along(vec_scale(wanted, 0.5f), vec_side(toward), pilot / 4 % 2 ? 1 : -1);
        wanted = vec_along(wanted, toward, urge);
        aim = lead_target(place, PLACE(body, target), VELOCITY(body, target));
    }
    wanted = vec_unit(vec_add(wanted, elbow_room(view, self)), vec(1, 0));
    struct vec move = clearest_heading(view, self, wanted);
    mine->move_x[row] = (int32_t)(move.x * STICK_FULL);
    mine->move_y[row] = (int32_t)(move.y * STICK_FULL);
    mine->aim_x[row] = (int32_t)(aim.x * STICK_FULL);
    mine->aim_y[row] = (int32_t)(aim.y * STICK_FULL);
    mine->buttons[row] = vec_dot(aim, FACING(body, self)) > 0.95f ? BUTTON_FIRE : 0;
    mine->target[row] = target == NO_ROW ? NO_ENTITY : body->id[target];
}

static void fly_ships(const void *context, void *rows, struct change_queue *out)
{
    const struct ai_view *view = context;
    struct ships *mine = rows;
    for (uint32_t row = 0; row < mine->body.table.count; row++)
        if (!mine->is_human[row] && mine->body.arrives[row] <= view->tick)
            fly(view, mine, row, out);
}

void ai_schedule(struct schedule *schedule, struct belt *game)
{
    static const struct subsystem_def ai = {"AI", fill_ai_view};
    static const struct system_def pilots = {.subsystem = "AI",
                                             .name = "fly ships",
                                             .run = fly_ships,
                                             .reads = SHIP(is_human) | BODY(arrives),
                                             .writes = SHIP(move_x) | SHIP(move_y) | SHIP(aim_x) |
                                                       SHIP(aim_y) | SHIP(buttons) | SHIP(target),
                                             .rows_per_job = 16,
                                             .changes_per_row = 1};
    struct ai_view *view = arena_take(schedule->arena, sizeof *view);
    struct table *ships = &game->ships.body.table;
    view->game = game;
    view->scene = &game->world->scene;
    view->tick = game->tick;
    view->ships =
        table_plan_copy(ships, BODY_COLUMNS | SHIP(pilot), 0, ships->count, schedule->arena);
    grid_plan(&view->asteroids, scene_edge(view->scene), game->asteroids.table.count,
              schedule->arena);
    schedule_subsystem(schedule, &ai, view);
    schedule_system(schedule, &pilots, view, ships);
}
