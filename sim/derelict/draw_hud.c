/* The mission, the squad and the map, over the view's corners. */
#include "draw_scene.h"
#include "objectives.h"

#include <stdio.h>

#define PANEL 0x070b14c8u
#define PALE 0xe4ecf8ffu
#define DIM 0x8d9ab0ffu

/* The HUD's own screen, which is scaled to fit the view. */
struct hud {
    const struct scene *scene;
    float unit, width, height;
};

static void box(const struct hud *hud, float x, float y, float width, float height, uint32_t color)
{
    fill(hud->scene, x * hud->unit, y * hud->unit, width * hud->unit, height * hud->unit, color);
}

static void say(const struct hud *hud, float x, float y, float height, uint32_t align,
                uint32_t color, const char *text)
{
    simctl_canvas *canvas = hud->scene->canvas;
    canvas->text(canvas, x * hud->unit, y * hud->unit, height * hud->unit, align, color, text);
}

static void draw_goal(const struct hud *hud, float y, const char *name, int32_t done, int32_t total,
                      uint32_t color)
{
    say(hud, 24, y, 13, SIMCTL_ALIGN_LEFT, done == total ? DIM : PALE, name);
    float step = total > 6 ? 78 / (float)total : 13;
    for (int32_t i = 0; i < total; i++)
        box(hud, 116 + step * (float)i, y + 2, step - 3, 9, fade(color, i < done ? 1 : 0.22f));
}

static void draw_mission(const struct hud *hud)
{
    const struct derelict *game = hud->scene->game;
    const struct rules *rules = &hud->scene->world->rules;
    int32_t seconds = fixed_max(rules->round_ticks - game->round.tick, 0) / TICKS_PER_SECOND;
    int32_t sealed = 0;
    char text[48];
    for (int32_t i = 0; i < rules->breaches; i++) sealed += game->breaches[i].work_left == 0;
    box(hud, 12, 12, 190, 96, PANEL);
    box(hud, 12, 12, 3, 96, CORE_COLOR);
    snprintf(text, sizeof text, "ROUND %lu", (unsigned long)game->round.number);
    say(hud, 24, 23, 13, SIMCTL_ALIGN_LEFT, DIM, text);
    snprintf(text, sizeof text, "%ld:%02ld", (long)seconds / 60, (long)seconds % 60);
    say(hud, 192, 18, 21, SIMCTL_ALIGN_RIGHT, seconds < 30 ? BREACH_COLOR : PALE, text);
    draw_goal(hud, 48, "Data cores", game->round.cores_downloaded, rules->cores, CORE_COLOR);
    draw_goal(hud, 66, "Scientists", game->round.scientists_rescued,
              rules->scientists - game->round.scientists_dead, SCIENTIST_COLOR);
    draw_goal(hud, 84, "Breaches", sealed, rules->breaches, BREACH_COLOR);
}

static void draw_squad(const struct hud *hud)
{
    static const char *const guns[] = {"RIFLE", "SCATTER", "RAILGUN"};
    static const char *const names[MAX_MARINES] = {"Okoro", "Brandt", "Ito",   "Reyes",
                                                   "Novak", "Singh",  "Adair", "Lund"};
    const struct scene *scene = hud->scene;
    const float width = 136;
    float x = 12;
    float y = hud->height - 54;
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        const struct marine *marine = &scene->game->marines[seat];
        if (marine->status == MARINE_ABSENT) continue;
        if (x + width > hud->width) {
            x = 12;
            y -= 48;
        }
        uint32_t color = seat_color(seat);
        float health = share_of(marine->health, scene->world->rules.marine_health);
        const char *state = marine->status == MARINE_DOWN      ? "DOWN"
                            : marine->status == MARINE_ESCAPED ? "SAFE"
                                                               : guns[marine->weapon % 3];
        box(hud, x, y, width, 42, PANEL);
        if ((int32_t)seat == scene->canvas->seat) box(hud, x, y, width, 2, color);
        say(hud, x + 9, y + 7, 14, SIMCTL_ALIGN_LEFT, color, names[seat]);
        say(hud, x + width - 9, y + 9, 11, SIMCTL_ALIGN_RIGHT,
            marine->status == MARINE_DOWN ? 0xff6060ff : DIM, state);
        box(hud, x + 9, y + 27, width - 18, 7, 0xffffff20);
        box(hud, x + 9, y + 27, (width - 18) * health, 7, health < 0.3f ? 0xff4a4aff : color);
        x += width + 6;
    }
}

#define MAP_SCALE 1.7f
#define MAP_WIDTH (SHIP_WIDTH * MAP_SCALE)

static void map_area(const struct hud *hud, simctl_point low, simctl_point high, uint32_t color)
{
    box(hud, hud->width - 16 - MAP_WIDTH + low.x * MAP_SCALE, 16 + low.y * MAP_SCALE,
        (high.x - low.x) * MAP_SCALE, (high.y - low.y) * MAP_SCALE, color);
}

static void map_spot(const struct hud *hud, simctl_point at, float reach, uint32_t color)
{
    map_area(hud, (simctl_point){at.x - reach, at.y - reach},
             (simctl_point){at.x + reach, at.y + reach}, color);
}

static void draw_map(const struct hud *hud)
{
    const struct scene *scene = hud->scene;
    const struct derelict *game = scene->game;
    const struct ship *ship = &scene->world->ship;
    box(hud, hud->width - 20 - MAP_WIDTH, 12, MAP_WIDTH + 8, SHIP_HEIGHT * MAP_SCALE + 8, PANEL);
    for (uint32_t i = 0; i < ship->corridor_count; i++) {
        simctl_point gate = point_of(ship->corridors[i].gate);
        simctl_point axis = point_of(ship->corridors[i].axis);
        map_area(hud, (simctl_point){gate.x - 1 - 5 * axis.x, gate.y - 1 - 5 * axis.y},
                 (simctl_point){gate.x + 1 + 5 * axis.x, gate.y + 1 + 5 * axis.y}, 0x2a364cff);
    }
    for (uint32_t i = 0; i < SHIP_ROOMS; i++)
        map_area(hud, point_of(ship->rooms[i].low), point_of(ship->rooms[i].high),
                 i == ship->airlock_room ? 0x24603cff : 0x2a364cff);
    for (uint32_t slot = MAX_BODIES; slot-- > 0;) {
        const struct body *body = &game->bodies.all[slot];
        simctl_point at = point_of(body->position);
        if (body->layer == LAYER_BEAST) map_spot(hud, at, 0.6f, 0xff4040ff);
        if (body->layer == LAYER_SCIENTIST) map_spot(hud, at, 1, SCIENTIST_COLOR);
        if (body->layer == LAYER_CORE && game->cores[body->owner].work_left)
            map_spot(hud, at, 1.4f, CORE_COLOR);
        if (body->layer == LAYER_BREACH && game->breaches[body->owner].work_left)
            map_spot(hud, at, 1.1f, BREACH_COLOR);
    }
    if (scene->hero) map_spot(hud, scene->eye, 1.9f, PALE);
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++)
        if (!handle_is_null(game->marines[seat].body))
            map_spot(hud, spot_of(scene, game->marines[seat].body), 1.2f, seat_color(seat));
}

static void draw_banner(const struct hud *hud)
{
    const struct derelict *game = hud->scene->game;
    float middle = hud->width / 2;
    float y = hud->height * 0.3f;
    char text[64];
    if (game->round.outcome == OUTCOME_OPEN) {
        if (objectives_complete(game, hud->scene->world))
            say(hud, middle, 122, 20, SIMCTL_ALIGN_CENTER, EXIT_COLOR, "GET TO THE AIRLOCK");
        return;
    }
    bool won = game->round.outcome == OUTCOME_WON;
    box(hud, 0, y, hud->width, 86, PANEL);
    say(hud, middle, y + 12, 38, SIMCTL_ALIGN_CENTER, won ? EXIT_COLOR : BREACH_COLOR,
        won ? "MISSION COMPLETE" : "MISSION FAILED");
    snprintf(text, sizeof text, "%lu won, %lu lost", (unsigned long)game->score.wins,
             (unsigned long)game->score.losses);
    say(hud, middle, y + 58, 15, SIMCTL_ALIGN_CENTER, PALE, text);
}

void draw_hud(const struct scene *scene)
{
    simctl_canvas *canvas = scene->canvas;
    float fit =
        canvas->width / 640 < canvas->height / 600 ? canvas->width / 640 : canvas->height / 600;
    float unit = fit < 0.6f ? 0.6f : fit > 1 ? (1 + fit) / 2 : fit;
    const struct hud hud = {scene, unit, canvas->width / unit, canvas->height / unit};
    canvas->screen(canvas);
    draw_mission(&hud);
    if (canvas->seat >= 0) draw_map(&hud);
    draw_squad(&hud);
    draw_banner(&hud);
}
