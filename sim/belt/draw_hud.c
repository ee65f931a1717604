/* The score, the player's own ship, and a map of the belt. */
#include "draw.h"

#include <inttypes.h>
#include <stdio.h>

enum { MARGIN = 12, LINE = 19 };

static const uint32_t panel = 0x060912c8;
static const uint32_t bright = 0xe8eef8ff;
static const uint32_t dim = 0x8d9ab0ff;

/* Through the camera, but as large on the screen at any zoom. */
static void label_players(const struct picture *picture)
{
    const struct ships *ships = &picture->game->ships;
    simctl_canvas *canvas = picture->canvas;
    for (uint32_t row = 0; row < ships->body.table.count; row++) {
        if (!ships->is_human[row]) continue;
        char text[16];
        snprintf(text, sizeof text, "P%" PRIu32, ships->pilot[row]);
        float top = ships->body.y[row] - ships->body.radius[row] * 1.3f - 17 * picture->pixel;
        canvas->text(canvas, ships->body.x[row], top, 14 * picture->pixel, SIMCTL_ALIGN_CENTER,
                     row == picture->hero ? bright : color_of_pilot(picture, ships->pilot[row]),
                     text);
    }
}

static void draw_score(const struct picture *picture)
{
    const struct scene *scene = picture->scene;
    const struct belt *game = picture->game;
    simctl_canvas *canvas = picture->canvas;
    char text[96];
    float width = canvas->text_width(canvas, 14, scene->name);
    for (uint32_t fleet = 0; fleet < scene->fleet_count; fleet++) {
        float wanted = canvas->text_width(canvas, 15, scene->fleets[fleet].name) + 64;
        if (wanted > width) width = wanted;
    }
    float x = MARGIN + 10;
    float y = MARGIN + 7;
    canvas->rect(canvas, MARGIN, MARGIN, width + 20, (float)(LINE * (scene->fleet_count + 1) + 12),
                 0, panel);
    canvas->text(canvas, x, y, 14, SIMCTL_ALIGN_LEFT, dim, scene->name);
    for (uint32_t fleet = 0; fleet < scene->fleet_count; fleet++) {
        uint32_t kills = 0;
        for (uint32_t pilot = fleet; pilot < scene->ships; pilot += scene->fleet_count)
            kills += game->pilots.kills[pilot];
        snprintf(text, sizeof text, "%" PRIu32, kills);
        y += LINE;
        canvas->text(canvas, x, y, 15, SIMCTL_ALIGN_LEFT, scene->fleets[fleet].color,
                     scene->fleets[fleet].name);
        canvas->text(canvas, x + width, y, 15, SIMCTL_ALIGN_RIGHT, bright, text);
    }
    snprintf(text, sizeof text, "%" PRIu32 " asteroids   %" PRIu32 " ships   %" PRIu32 " shots",
             game->asteroids.table.count, game->ships.body.table.count, game->shots.table.count);
    if (canvas->width < 480) return;
    width = canvas->text_width(canvas, 13, text) + 20;
    canvas->rect(canvas, canvas->width - MARGIN - width, MARGIN, width, 26, 0, panel);
    canvas->text(canvas, canvas->width - MARGIN - 10, MARGIN + 6, 13, SIMCTL_ALIGN_RIGHT, dim,
                 text);
}

static void draw_gauge(simctl_canvas *canvas, float y, float height, float part, uint32_t color)
{
    canvas->rect(canvas, MARGIN + 10, y, 200, height, 0, color_fade(color, 0.18f));
    canvas->rect(canvas, MARGIN + 10, y, 200 * part, height, 0, color);
}

static void draw_own_ship(const struct picture *picture)
{
    const struct ships *ships = &picture->game->ships;
    const struct pilots *pilots = &picture->game->pilots;
    const struct hull *hull = &picture->scene->hulls[ships->body.model[picture->hero]];
    simctl_canvas *canvas = picture->canvas;
    uint32_t pilot = ships->pilot[picture->hero];
    float y = canvas->height - MARGIN - 72;
    char text[96];
    snprintf(text, sizeof text, "%" PRIu32 " kills  %" PRIu32 " assists  %" PRIu32 " lost",
             pilots->kills[pilot], pilots->assists[pilot], pilots->deaths[pilot]);
    canvas->rect(canvas, MARGIN, y, 220, 72, 0, panel);
    canvas->text(canvas, MARGIN + 10, y + 6, 15, SIMCTL_ALIGN_LEFT, bright, hull->name);
    if (hull->shield > 0)
        draw_gauge(canvas, y + 27, 4, ships->shield[picture->hero] / hull->shield, bright);
    draw_gauge(canvas, y + 34, 9, ships->body.health[picture->hero] / hull->health,
               color_of_pilot(picture, pilot));
    canvas->text(canvas, MARGIN + 10, y + 50, 13, SIMCTL_ALIGN_LEFT, dim, text);
}

static void draw_map(const struct picture *picture)
{
    const struct scene *scene = picture->scene;
    const struct ships *ships = &picture->game->ships;
    simctl_canvas *canvas = picture->canvas;
    float radius = real_clamp(canvas->height / 8, 30, 90);
    float scale = radius / scene_edge(scene);
    struct vec centre = vec(canvas->width - MARGIN - radius, canvas->height - MARGIN - radius);
    canvas->circle(canvas, centre.x, centre.y, radius, 0, panel);
    canvas->circle(canvas, centre.x, centre.y, radius, 1, color_fade(dim, 0.4f));
    canvas->circle(canvas, centre.x, centre.y, (scene->belt.inner + scene->belt.outer) / 2 * scale,
                   (scene->belt.outer - scene->belt.inner) * scale, 0x8a766630);
    canvas->circle(canvas, centre.x, centre.y, scene->planet.radius * scale, 0,
                   color_fade(scene->planet.color, 0.6f));
    for (uint32_t row = 0; row < ships->body.table.count; row++) {
        struct vec dot = vec_along(centre, PLACE(&ships->body, row), scale);
        canvas->circle(canvas, dot.x, dot.y, 1.8f, 0, color_of_pilot(picture, ships->pilot[row]));
        if (row == picture->hero) canvas->circle(canvas, dot.x, dot.y, 5, 1.5f, bright);
    }
}

void draw_hud(const struct picture *picture)
{
    label_players(picture);
    picture->canvas->screen(picture->canvas);
    draw_score(picture);
    if (picture->hero == NO_ROW) return;
    draw_own_ship(picture);
    draw_map(picture);
}
