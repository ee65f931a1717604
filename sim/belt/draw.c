/* The camera, the order of the layers, and the sounds. */
#include "draw.h"

#include "subsystems.h"

enum { VIEW_WIDTH = 1300, VIEW_HEIGHT = 950, EARSHOT = 1100 };

static void aim_camera(struct picture *picture)
{
    const struct belt *game = picture->game;
    simctl_canvas *canvas = picture->canvas;
    if (canvas->seat >= 0 && (uint32_t)canvas->seat < game->pilots.table.count) {
        picture->hero = entity_row(&game->entities, game->pilots.ship[canvas->seat], KIND_SHIP);
        picture->eye = PLACE(&game->ships.body, picture->hero);
        canvas->camera(canvas, picture->eye.x, picture->eye.y, VIEW_WIDTH, VIEW_HEIGHT);
    } else {
        float side = 2 * picture->scene->belt.outer + 300;
        canvas->camera(canvas, 0, 0, side, side);
    }
    simctl_point low;
    simctl_point high;
    canvas->visible(canvas, &low, &high);
    picture->low = vec(low.x, low.y);
    picture->high = vec(high.x, high.y);
    picture->pixel = (high.x - low.x) / canvas->width;
}

static void play_at(const struct picture *picture, struct vec place, simctl_sound sound)
{
    struct vec apart = vec_sub(place, picture->eye);
    if (picture->hero != NO_ROW) sound.volume *= 1 - vec_length(apart) / EARSHOT;
    sound.pan = real_clamp(apart.x / (picture->high.x - picture->low.x), -0.8f, 0.8f);
    if (sound.volume > 0.01f) picture->canvas->sound(picture->canvas, &sound);
}

/* A flash stays where it is, so its place tells it from the others of its tick. */
static void play_blasts(const struct picture *picture)
{
    const struct sparks *sparks = &picture->game->sparks;
    for (uint32_t row = 0; row < sparks->table.count; row++) {
        struct spark_look look = spark_look(sparks->look[row]);
        bool is_wreck = look.kind == BLAST_WRECK;
        if (look.size == 0 || !(is_wreck || (look.kind == BLAST_RUBBLE && picture->hero != NO_ROW)))
            continue;
        uint32_t bits;
        memcpy(&bits, &sparks->x[row], sizeof bits);
        play_at(picture, PLACE(sparks, row),
                (simctl_sound){.tick = sparks->expires[row] - look.life_ticks,
                               .id = bits,
                               .volume = is_wreck ? 0.5f : 0.15f,
                               .wave = SIMCTL_WAVE_NOISE,
                               .start_hz = is_wreck ? 900 : 500,
                               .end_hz = 60,
                               .duration_s = is_wreck ? 0.8f : 0.25f});
    }
}

static void play_own_gun(const struct picture *picture)
{
    const struct turrets *turrets = &picture->game->turrets;
    for (uint32_t row = 0; picture->hero != NO_ROW && row < turrets->table.count; row++) {
        if (turrets->parent[row] != picture->game->ships.body.id[picture->hero] ||
            turrets->mount[row] != 0 || turrets->fired[row] == 0)
            continue;
        play_at(picture, picture->eye,
                (simctl_sound){.tick = turrets->fired[row],
                               .id = (uint64_t)turrets->id[row] << 32,
                               .volume = 0.08f,
                               .wave = SIMCTL_WAVE_SQUARE,
                               .start_hz = 880,
                               .end_hz = 300,
                               .duration_s = 0.05f});
    }
}

void draw_belt(const struct belt *game, simctl_canvas *canvas)
{
    struct picture picture = {
        .canvas = canvas, .game = game, .scene = &game->world->scene, .hero = NO_ROW};
    aim_camera(&picture);
    draw_backdrop(&picture);
    draw_asteroids(&picture);
    draw_shots(&picture);
    draw_ships(&picture);
    draw_sparks(&picture);
    draw_hud(&picture);
    play_blasts(&picture);
    play_own_gun(&picture);
}
