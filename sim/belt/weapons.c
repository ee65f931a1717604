/* A turret tracks the nearest enemy, and with none in range sweeps its side of the ship clear. */
#include "subsystems.h"

#include "rules.h"

enum { RANGE = 700, NOSE_RELOAD_TICKS = 4, TURRET_RELOAD_TICKS = 2 };

struct weapons_view {
    const struct belt *game; /* only for fill_weapons_view */
    const struct scene *scene;
    uint32_t tick;
    struct ships *ships;
    uint8_t fleets[MAX_SHIPS];    /* by ship */
    uint8_t parents[TURRET_ROWS]; /* by turret: its ship's row */
};

static void fill_weapons_view(void *context)
{
    struct weapons_view *view = context;
    const struct belt *game = view->game;
    table_fetch(&view->ships->body.table);
    for (uint32_t row = 0; row < view->ships->body.table.count; row++)
        view->fleets[row] = (uint8_t)fleet_of(view->scene, view->ships->pilot[row]);
    for (uint32_t row = 0; row < game->turrets.table.count; row++)
        view->parents[row] =
            (uint8_t)entity_row(&game->entities, game->turrets.parent[row], KIND_SHIP);
}

static struct vec choose_aim(const struct weapons_view *view, const struct turrets *mine,
                             uint32_t row)
{
    const struct bodies *body = &view->ships->body;
    uint32_t ship = view->parents[row];
    struct vec place = PLACE(mine, row);
    uint32_t target = NO_ROW;
    float nearest = RANGE * RANGE;
    for (uint32_t other = 0; other < body->table.count; other++) {
        struct vec apart = vec_sub(PLACE(body, other), place);
        if (vec_dot(apart, apart) >= nearest || view->fleets[other] == view->fleets[ship] ||
            body->arrives[other] > view->tick)
            continue;
        nearest = vec_dot(apart, apart);
        target = other;
    }
    if (target != NO_ROW) return lead_target(place, PLACE(body, target), VELOCITY(body, target));
    struct vec outward = vec_unit(vec_sub(place, PLACE(body, ship)), FACING(body, ship));
    float phase = (float)(int32_t)((view->tick + mine->id[row] * 37) % 128) / 128;
    return vec_turn(outward, vec_of_turn(phase).y * 0.8f);
}

static void fire(const struct weapons_view *view, struct turrets *mine, uint32_t row, float scatter,
                 struct change_queue *out)
{
    struct dice dice = dice_for(view->tick, mine->id[row]);
    struct vec aim =
        vec_turn(VEC_AT(mine->aim_x, mine->aim_y, row), dice_between(&dice, -scatter, scatter));
    float speed = SHOT_SPEED * dice_between(&dice, 0.9f, 1.1f);
    mine->fired[row] = view->tick;
    changes_post(out, (struct change){.kind = CHANGE_FIRE,
                                      .subject = mine->parent[row],
                                      .place = vec_along(PLACE(mine, row), aim, 8),
                                      .velocity = vec_scale(aim, speed)});
}

static void work_nose_gun(const struct weapons_view *view, struct turrets *mine, uint32_t row,
                          struct change_queue *out)
{
    uint32_t ship = view->parents[row];
    put_vec(mine->aim_x, mine->aim_y, row, FACING(&view->ships->body, ship));
    /* A boost takes all the power. */
    if ((view->ships->buttons[ship] & (BUTTON_FIRE | BUTTON_BOOST)) == BUTTON_FIRE &&
        view->tick - mine->fired[row] >= NOSE_RELOAD_TICKS)
        fire(view, mine, row, 0.02f, out);
}

static void work_turret(const struct weapons_view *view, struct turrets *mine, uint32_t row,
                        struct change_queue *out)
{
    struct vec aim = VEC_AT(mine->aim_x, mine->aim_y, row);
    put_vec(mine->aim_x, mine->aim_y, row, vec_steer(aim, choose_aim(view, mine, row), 0.07f));
    if (view->tick - mine->fired[row] >= TURRET_RELOAD_TICKS) fire(view, mine, row, 0.22f, out);
}

/* More is fired than the scene lets fly, and the first changes get the room. So the pilots' own
 * guns go first, and the turrets from another one each tick. */
static void work_guns(const void *context, void *rows, struct change_queue *out)
{
    const struct weapons_view *view = context;
    const uint32_t *arrives = view->ships->body.arrives;
    struct turrets *mine = rows;
    uint32_t count = mine->table.count;
    for (uint32_t row = 0; row < count; row++)
        if (mine->mount[row] == 0 && arrives[view->parents[row]] <= view->tick)
            work_nose_gun(view, mine, row, out);
    struct dice dice = dice_for(view->tick, NO_ENTITY);
    for (uint32_t i = 0, row = dice_below(&dice, count); i < count; i++, row = (row + 1) % count)
        if (mine->mount[row] != 0 && arrives[view->parents[row]] <= view->tick)
            work_turret(view, mine, row, out);
}

#define TURRET(member) COLUMN(struct turrets, member)

void weapons_schedule(struct schedule *schedule, struct belt *game)
{
    static const struct subsystem_def weapons = {"weapons", fill_weapons_view};
    static const struct system_def guns = {.subsystem = "weapons",
                                           .name = "aim and fire",
                                           .run = work_guns,
                                           .reads = ALL_COLUMNS,
                                           .writes = TURRET(aim_x) | TURRET(aim_y) | TURRET(fired),
                                           .changes_per_row = 1};
    struct table *ships = &game->ships.body.table;
    struct weapons_view *view = arena_take(schedule->arena, sizeof *view);
    view->game = game;
    view->scene = &game->world->scene;
    view->tick = game->tick;
    view->ships = table_plan_copy(ships, BODY_COLUMNS | SHIP(pilot) | SHIP(buttons), 0,
                                  ships->count, schedule->arena);
    schedule_subsystem(schedule, &weapons, view);
    schedule_system(schedule, &guns, view, &game->turrets.table);
}
