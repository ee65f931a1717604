#include "draw_scene.h"

enum { VIEW_WIDTH = 21, VIEW_HEIGHT = 16, HULL_MARGIN = 22 }; /* in tiles */

static bool is_aboard(const struct marine *marine)
{
    return marine->status == MARINE_ACTIVE || marine->status == MARINE_DOWN;
}

/* A player who has left the ship watches one who has not. */
static const struct marine *choose_hero(const struct derelict *game, int32_t seat)
{
    if (seat < 0 || seat >= MAX_MARINES) return NULL;
    for (int32_t i = 0; i < MAX_MARINES; i++) {
        const struct marine *marine = &game->marines[(seat + i) % MAX_MARINES];
        if (is_aboard(marine)) return marine;
    }
    return NULL;
}

static void aim_camera(struct scene *scene)
{
    simctl_canvas *canvas = scene->canvas;
    const struct ship *ship = &scene->world->ship;
    if (canvas->seat < 0) {
        scene->eye = (simctl_point){SHIP_WIDTH / 2.0f, SHIP_HEIGHT / 2.0f};
        canvas->camera(canvas, scene->eye.x, scene->eye.y, SHIP_WIDTH + HULL_MARGIN,
                       SHIP_HEIGHT + HULL_MARGIN / 2.0f);
    } else {
        scene->eye = scene->hero ? spot_of(scene, scene->hero->body)
                                 : point_of(ship->rooms[ship->airlock_room].hub);
        canvas->camera(canvas, scene->eye.x, scene->eye.y, VIEW_WIDTH, VIEW_HEIGHT);
    }
    canvas->visible(canvas, &scene->low, &scene->high);
    scene->is_close = canvas->width / (scene->high.x - scene->low.x) > 16;
}

void derelict_draw(const struct derelict *game, const struct world *world, simctl_canvas *canvas)
{
    struct scene scene = {.canvas = canvas,
                          .game = game,
                          .world = world,
                          .hero = choose_hero(game, canvas->seat),
                          .time_s = (float)game->round.tick / TICKS_PER_SECOND};
    aim_camera(&scene);
    draw_deck(&scene);
    draw_fittings(&scene);
    draw_light(&scene);
    draw_hull(&scene);
    draw_devices(&scene);
    draw_actors(&scene);
    draw_effects(&scene);
    draw_labels(&scene);
    draw_hud(&scene);
    draw_sounds(&scene);
}
