/* Sparks harm nothing, but they are state like the rest, so that a seek or a rollback shows them.
 */
#include "subsystems.h"

static const struct recipe {
    uint8_t flash_ticks, pieces, piece_ticks;
    float speed;
} recipes[BLAST_KINDS] = {[BLAST_CHIP] = {6, 0, 0, 0},
                          [BLAST_HIT] = {6, 1, 12, 3},
                          [BLAST_SHIELD] = {8, 0, 0, 0},
                          [BLAST_RUBBLE] = {24, 6, 36, 1.6f},
                          [BLAST_WRECK] = {45, 36, 55, 5}};

struct effects_view {
    uint32_t tick;
    struct blasts blasts; /* its columns are in the last frame, which nothing writes to any more */
};

static void add_spark(struct sparks *mine, uint32_t tick, struct vec place, struct vec velocity,
                      struct spark_look look)
{
    /* The last rows are kept for wrecks. */
    if (mine->table.count >= (look.kind == BLAST_WRECK ? SPARK_ROWS : SPARK_ROWS - 96)) return;
    uint32_t row = table_add(&mine->table);
    put_vec(mine->x, mine->y, row, place);
    put_vec(mine->vx, mine->vy, row, velocity);
    mine->expires[row] = tick + look.life_ticks;
    mine->look[row] = look.kind | (uint32_t)look.fleet << 8 | (uint32_t)look.size << 16 |
                      (uint32_t)look.life_ticks << 24;
}

static void show_blast(const struct effects_view *view, uint32_t blast, struct sparks *mine)
{
    const struct blasts *blasts = &view->blasts;
    const struct recipe *recipe = &recipes[blasts->kind[blast]];
    struct dice dice = dice_for(view->tick, blast);
    struct spark_look look = {(uint8_t)blasts->kind[blast], (uint8_t)blasts->fleet[blast],
                              (uint8_t)real_clamp(blasts->size[blast], 1, 255),
                              recipe->flash_ticks};
    add_spark(mine, view->tick, PLACE(blasts, blast), vec(0, 0), look);
    look.size = 0;
    for (int i = 0; i < recipe->pieces; i++) {
        struct vec direction = dice_angle(&dice);
        float speed = recipe->speed * dice_between(&dice, 0.3f, 1);
        look.life_ticks =
            (uint8_t)(recipe->piece_ticks - dice_below(&dice, recipe->piece_ticks / 2U));
        add_spark(mine, view->tick, PLACE(blasts, blast), vec_scale(direction, speed), look);
    }
}

static void run_sparks(const void *context, void *rows, struct change_queue *out)
{
    const struct effects_view *view = context;
    struct sparks *mine = rows;
    (void)out;
    for (uint32_t row = mine->table.count; row-- > 0;) {
        put_vec(mine->x, mine->y, row, vec_add(PLACE(mine, row), VELOCITY(mine, row)));
        put_vec(mine->vx, mine->vy, row, vec_scale(VELOCITY(mine, row), 0.97f));
        if (mine->expires[row] <= view->tick) table_remove(&mine->table, row);
    }
    for (uint32_t blast = 0; blast < view->blasts.table.count; blast++)
        show_blast(view, blast, mine);
}

void effects_schedule(struct schedule *schedule, struct belt *game, const struct blasts *blasts)
{
    static const struct system_def sparks = {
        .subsystem = "effects", .name = "move sparks", .run = run_sparks, .writes = ALL_COLUMNS};
    struct effects_view *view = arena_take(schedule->arena, sizeof *view);
    *view = (struct effects_view){game->tick, *blasts};
    schedule_system(schedule, &sparks, view, &game->sparks.table);
}
