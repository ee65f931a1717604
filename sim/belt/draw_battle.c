/* Ships, shots and sparks. */
#include "draw.h"

#include "models.h"
#include "subsystems.h"

static void draw_streak(const struct picture *picture, struct vec head, struct vec velocity,
                        float width, uint32_t color)
{
    if (width < picture->pixel * 0.6f) width = picture->pixel * 0.6f;
    struct vec side = vec_scale(vec_side(vec_unit(velocity, vec(1, 0))), width);
    simctl_vertex corners[] = {vertex(vec_add(head, side), color),
                               vertex(vec_sub(head, side), color),
                               vertex(vec_along(head, velocity, -3), color_fade(color, 0.1f))};
    picture->canvas->triangles(picture->canvas, corners, 3);
}

void draw_shots(const struct picture *picture)
{
    const struct shots *shots = &picture->game->shots;
    simctl_canvas *canvas = picture->canvas;
    canvas->blend(canvas, SIMCTL_BLEND_ADD);
    for (uint32_t row = 0; row < shots->table.count; row++) {
        if (!is_in_view(picture, PLACE(shots, row), 40)) continue;
        float left = (float)(shots->expires[row] - picture->game->tick) / 40;
        uint32_t color = color_fade(color_of_pilot(picture, shots->pilot[row]), left);
        draw_streak(picture, PLACE(shots, row), VELOCITY(shots, row), 1.9f, color);
    }
    canvas->blend(canvas, SIMCTL_BLEND_NORMAL);
}

static void draw_hull(const struct picture *picture, uint32_t row, uint32_t color)
{
    const struct bodies *body = &picture->game->ships.body;
    const struct model *model = resource_get(&picture->game->models, body->model[row]);
    simctl_canvas *canvas = picture->canvas;
    struct vec place = PLACE(body, row);
    float radius = body->radius[row] > picture->pixel * 5 ? body->radius[row] : picture->pixel * 5;
    struct vec turn = vec_scale(FACING(body, row), radius);
    simctl_point outline[MAX_CORNERS];
    simctl_vertex mesh[3 * MAX_CORNERS];
    for (uint32_t i = 0; i < model->corner_count; i++) {
        struct vec from = vec_rotate(model->corners[i], turn);
        struct vec to = vec_rotate(model->corners[(i + 1) % model->corner_count], turn);
        float light = vec_dot(vec_unit(vec_add(from, to), SUNWARD), SUNWARD);
        uint32_t plate =
            color_mix(0x10141eff, color_mix(0xc4ccd8ff, color, 0.45f), 0.5f + light * 0.3f);
        outline[i] = (simctl_point){place.x + from.x, place.y + from.y};
        mesh[3 * i] = vertex(place, color_mix(plate, 0xffffffff, 0.15f));
        mesh[3 * i + 1] = vertex(vec_add(place, from), plate);
        mesh[3 * i + 2] = vertex(vec_add(place, to), plate);
    }
    canvas->triangles(canvas, mesh, 3 * model->corner_count);
    canvas->polygon(canvas, outline, model->corner_count, 1.6f, color);
    struct vec bridge = vec_along(place, turn, 0.08f);
    struct vec stern = vec_along(place, turn, -0.3f);
    canvas->line(canvas, bridge.x, bridge.y, stern.x, stern.y, radius * 0.14f,
                 color_mix(color, 0xffffffff, 0.6f));
}

static void draw_exhaust(const struct picture *picture, uint32_t row, uint32_t color)
{
    const struct ships *ships = &picture->game->ships;
    simctl_canvas *canvas = picture->canvas;
    struct vec place = PLACE(&ships->body, row);
    struct vec facing = FACING(&ships->body, row);
    float radius = ships->body.radius[row];
    struct vec nozzle = vec_along(place, facing, -0.8f * radius);
    struct dice dice = dice_for(picture->game->tick, row);
    float power = vec_length(stick_vec(ships->move_x[row], ships->move_y[row])) + 0.2f;
    power *= dice_between(&dice, 0.8f, 1) * (ships->buttons[row] & BUTTON_BOOST ? 2 : 1);
    canvas->blend(canvas, SIMCTL_BLEND_ADD);
    canvas->glow(canvas, place.x, place.y, radius * 2 + picture->pixel * 6,
                 color_fade(color, 0.25f));
    canvas->glow(canvas, nozzle.x, nozzle.y, radius * 0.6f, 0xffc890d0);
    draw_streak(picture, nozzle, vec_scale(facing, radius * 0.35f * power), radius * 0.16f,
                0xffe0b0ff);
    canvas->blend(canvas, SIMCTL_BLEND_NORMAL);
}

static void draw_ship(const struct picture *picture, uint32_t row)
{
    const struct ships *ships = &picture->game->ships;
    simctl_canvas *canvas = picture->canvas;
    struct vec place = PLACE(&ships->body, row);
    float radius = ships->body.radius[row];
    uint32_t color = color_of_pilot(picture, ships->pilot[row]);
    if (ships->body.arrives[row] > picture->game->tick) {
        float left = (float)(ships->body.arrives[row] - picture->game->tick) / WARP_TICKS;
        canvas->glow(canvas, place.x, place.y, radius * 1.6f, color_fade(color, 1 - left));
        canvas->circle(canvas, place.x, place.y, radius * (1.25f + 2 * left), 2,
                       color_fade(color, 1 - left));
        return;
    }
    draw_exhaust(picture, row, color);
    draw_hull(picture, row, color);
    if (picture->pixel > 4) return;
    const struct hull *hull = &picture->scene->hulls[ships->body.model[row]];
    if (ships->shield[row] > 0)
        canvas->circle(canvas, place.x, place.y, radius * 1.25f, 2,
                       color_fade(color, 0.15f + 0.4f * ships->shield[row] / hull->shield));
    float health = ships->body.health[row] / hull->health;
    if (health >= 1) return;
    canvas->rect(canvas, place.x - 22, place.y + radius + 9, 44, 4, 0, 0x000000a0);
    canvas->rect(canvas, place.x - 22, place.y + radius + 9, 44 * health, 4, 0, color);
}

void draw_ships(const struct picture *picture)
{
    const struct belt *game = picture->game;
    const struct bodies *body = &game->ships.body;
    const struct turrets *turrets = &game->turrets;
    simctl_canvas *canvas = picture->canvas;
    for (uint32_t row = 0; row < body->table.count; row++)
        if (is_in_view(picture, PLACE(body, row), body->radius[row] * 4)) draw_ship(picture, row);
    for (uint32_t row = 0; picture->pixel < 4 && row < turrets->table.count; row++) {
        struct vec place = PLACE(turrets, row);
        uint32_t ship = entity_row(&game->entities, turrets->parent[row], KIND_SHIP);
        if (turrets->mount[row] == 0 || body->arrives[ship] > game->tick ||
            !is_in_view(picture, place, 20))
            continue;
        struct vec muzzle = vec_along(place, VEC_AT(turrets->aim_x, turrets->aim_y, row), 12);
        canvas->circle(canvas, place.x, place.y, 5.5f, 0, 0x10141eff);
        canvas->line(canvas, place.x, place.y, muzzle.x, muzzle.y, 2.6f, 0xe6ecf5ff);
        canvas->circle(canvas, place.x, place.y, 3.5f, 0,
                       color_of_pilot(picture, game->ships.pilot[ship]));
    }
}

static void draw_flash(const struct picture *picture, struct vec place, struct spark_look look,
                       float left, uint32_t color)
{
    simctl_canvas *canvas = picture->canvas;
    float size = look.size;
    if (look.kind == BLAST_WRECK) {
        canvas->glow(canvas, place.x, place.y, size * (6 - 2 * left), color_fade(0xff8030ff, left));
        canvas->glow(canvas, place.x, place.y, size * 3 * left, 0xfff4d8ff);
        canvas->circle(canvas, place.x, place.y, size * (6 - 5 * left * left), 5 * left,
                       color_fade(color, left));
    } else if (look.kind == BLAST_RUBBLE) {
        canvas->glow(canvas, place.x, place.y, size * (3 - 1.5f * left),
                     color_fade(color, left * 0.8f));
    } else {
        canvas->glow(canvas, place.x, place.y, size * 1.3f,
                     color_fade(color_mix(color, 0xffffffff, 0.4f), left));
    }
}

void draw_sparks(const struct picture *picture)
{
    const struct sparks *sparks = &picture->game->sparks;
    simctl_canvas *canvas = picture->canvas;
    canvas->blend(canvas, SIMCTL_BLEND_ADD);
    for (uint32_t row = 0; row < sparks->table.count; row++) {
        struct spark_look look = spark_look(sparks->look[row]);
        struct vec place = PLACE(sparks, row);
        if (!is_in_view(picture, place, 20 + 6 * (float)look.size)) continue;
        float left = (float)(sparks->expires[row] - picture->game->tick) / (float)look.life_ticks;
        uint32_t color =
            look.kind == BLAST_RUBBLE ? 0xd8b088ff : color_of_pilot(picture, look.fleet);
        if (look.size > 0)
            draw_flash(picture, place, look, left, color);
        else
            draw_streak(picture, place, vec_scale(VELOCITY(sparks, row), 1.5f), 1.6f,
                        color_fade(look.kind == BLAST_RUBBLE ? color : 0xffd08aff, left * 1.5f));
    }
    canvas->blend(canvas, SIMCTL_BLEND_NORMAL);
}
