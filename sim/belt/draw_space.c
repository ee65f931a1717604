/* The stars, the planet, the belt's dust and its asteroids. */
#include "draw.h"

#include "models.h"

enum { STARS = 320, SEGMENTS = 72, PLANET_RINGS = 20 };

/* Stars keep their size on the screen, and drift a little as the view moves. */
static void draw_stars(const struct picture *picture)
{
    static const uint32_t clouds[] = {0x27185a50, 0x0e3a5c50, 0x47163e40};
    simctl_canvas *canvas = picture->canvas;
    struct vec size = vec_sub(picture->high, picture->low);
    struct dice dice = {1};
    for (size_t i = 0; i < 6; i++) {
        float x = picture->low.x + size.x * dice_between(&dice, 0, 1) - picture->eye.x * 0.04f;
        float y = picture->low.y + size.y * dice_between(&dice, 0, 1) - picture->eye.y * 0.04f;
        canvas->glow(canvas, x, y, size.x * 0.45f, clouds[i % 3]);
    }
    for (int i = 0; i < STARS; i++) {
        float near = dice_between(&dice, 0, 1);
        near *= near;
        float x = dice_between(&dice, 0, 1) - picture->eye.x * (0.2f + near) / 16000;
        float y = dice_between(&dice, 0, 1) - picture->eye.y * (0.2f + near) / 10000;
        float side = picture->pixel * (1 + near);
        canvas->rect(canvas, picture->low.x + size.x * (x - floorf(x)),
                     picture->low.y + size.y * (y - floorf(y)), side, side, 0,
                     color_fade(i % 4 ? 0xcfdcffff : 0xffe2bcff, 0.2f + near * 0.5f));
    }
}

static struct vec round_the_planet(int segment, float distance)
{
    return vec_scale(vec_of_turn((float)(segment % SEGMENTS) / SEGMENTS), distance);
}

static void draw_quad(simctl_canvas *canvas, const simctl_vertex corners[4])
{
    simctl_vertex halves[] = {corners[0], corners[1], corners[2],
                              corners[1], corners[2], corners[3]};
    canvas->triangles(canvas, halves, 6);
}

static void draw_band(const struct picture *picture, float inner, uint32_t inner_color, float outer,
                      uint32_t outer_color)
{
    for (int segment = 0; segment < SEGMENTS; segment++) {
        simctl_vertex corners[4];
        for (int i = 0; i < 4; i++)
            corners[i] = vertex(round_the_planet(segment + i / 2, i % 2 ? outer : inner),
                                i % 2 ? outer_color : inner_color);
        draw_quad(picture->canvas, corners);
    }
}

/* A banded globe, lit from the side. `place` is on a disc of radius 1. */
static uint32_t planet_color(uint32_t color, struct vec place)
{
    float height = sqrtf(real_clamp(1 - vec_dot(place, place), 0, 1));
    float latitude = place.y * 0.95f + place.x * 0.25f + height * 0.2f;
    float bands = sinf(latitude * 13) * 0.22f + sinf(latitude * 6 + 1) * 0.16f;
    color = color_mix(color, bands > 0 ? 0xfff0d8ff : 0x401810ff, fabsf(bands));
    return color_mix(0x070812ff, color, vec_dot(place, SUNWARD) * 0.8f + height * 0.55f + 0.05f);
}

static void draw_planet(const struct picture *picture)
{
    float radius = picture->scene->planet.radius;
    uint32_t color = picture->scene->planet.color;
    if (!is_in_view(picture, vec(0, 0), radius * 1.1f)) return;
    draw_band(picture, radius, color_fade(color, 0.3f), radius * 1.09f, color_fade(color, 0));
    for (int ring = 0; ring < PLANET_RINGS; ring++) {
        for (int segment = 0; segment < SEGMENTS; segment++) {
            simctl_vertex corners[4];
            for (int i = 0; i < 4; i++) {
                float out = vec_of_turn((float)(ring + i % 2) / (4 * PLANET_RINGS)).y;
                struct vec place = round_the_planet(segment + i / 2, out);
                corners[i] = vertex(vec_scale(place, radius), planet_color(color, place));
            }
            draw_quad(picture->canvas, corners);
        }
    }
}

void draw_backdrop(const struct picture *picture)
{
    const struct scene *scene = picture->scene;
    simctl_canvas *canvas = picture->canvas;
    float middle = (scene->belt.inner + scene->belt.outer) / 2;
    canvas->clear(canvas, 0x05060eff);
    draw_stars(picture);
    draw_band(picture, scene->belt.inner - 150, 0x8a766600, middle, 0x8a76661e);
    draw_band(picture, middle, 0x8a76661e, scene->belt.outer + 150, 0x8a766600);
    draw_planet(picture);
    for (uint32_t i = 0; i < scene->fleet_count; i++) {
        const struct fleet *fleet = &scene->fleets[i];
        canvas->glow(canvas, fleet->base.x, fleet->base.y, 600, color_fade(fleet->color, 0.1f));
        canvas->circle(canvas, fleet->base.x, fleet->base.y, 480, 2,
                       color_fade(fleet->color, 0.18f));
    }
}

static uint32_t rock_color(uint32_t base, float light)
{
    return color_mix(0x14141fff, base, 0.55f + light * 0.45f);
}

/* A flat top, and a facet from each of its edges down to the outline. */
static void draw_rock(const struct picture *picture, const struct model *model, struct vec place,
                      struct vec turn, uint32_t base)
{
    simctl_canvas *canvas = picture->canvas;
    simctl_vertex mesh[9 * MAX_CORNERS];
    size_t count = 0;
    float radius = vec_length(turn);
    bool is_large = radius > 5 * picture->pixel;
    for (uint32_t i = 0; i < model->corner_count; i++) {
        struct vec from = vec_rotate(model->corners[i], turn);
        struct vec to = vec_rotate(model->corners[(i + 1) % model->corner_count], turn);
        float light = vec_dot(vec_unit(vec_side(vec_sub(from, to)), SUNWARD), SUNWARD);
        uint32_t side = rock_color(base, light);
        uint32_t top = is_large ? rock_color(base, 0.15f + light * 0.14f) : side;
        float top_size = is_large ? 0.66f : 1;
        struct vec top_from = vec_along(place, from, top_size);
        struct vec top_to = vec_along(place, to, top_size);
        const struct vec points[] = {place,
                                     top_from,
                                     top_to,
                                     top_from,
                                     top_to,
                                     vec_add(place, to),
                                     top_from,
                                     vec_add(place, from),
                                     vec_add(place, to)};
        for (size_t j = 0; j < (is_large ? 9 : 3); j++)
            mesh[count++] = vertex(points[j], j < 3 ? top : side);
    }
    canvas->triangles(canvas, mesh, count);
    for (uint32_t i = 0; radius > 14 * picture->pixel && i < model->crater_count; i++) {
        struct vec centre = vec_along(place, vec_rotate(model->craters[i].centre, turn), 0.8f);
        float size = model->craters[i].radius * radius;
        struct vec floor = vec_along(centre, SUNWARD, -size * 0.25f);
        canvas->circle(canvas, centre.x, centre.y, size, 0, rock_color(base, -0.6f));
        canvas->circle(canvas, floor.x, floor.y, size * 0.75f, 0, rock_color(base, -0.1f));
    }
}

void draw_asteroids(const struct picture *picture)
{
    static const uint32_t minerals[] = {0xb7a48fff, 0x9d9aa3ff, 0xbb9172ff, 0x8e9ba8ff, 0xa8998aff};
    const struct belt *game = picture->game;
    const struct bodies *all = &game->asteroids;
    simctl_canvas *canvas = picture->canvas;
    for (uint32_t row = 0; row < all->table.count; row++) {
        struct vec place = PLACE(all, row);
        float radius = all->radius[row];
        if (!is_in_view(picture, place, radius * 2)) continue;
        if (all->arrives[row] > game->tick) {
            float left = (float)(all->arrives[row] - game->tick) / WARP_TICKS;
            canvas->glow(canvas, place.x, place.y, radius * 1.6f,
                         color_fade(0xb7a48fff, 0.7f * (1 - left)));
            continue;
        }
        if (radius < picture->pixel) radius = picture->pixel;
        draw_rock(picture, resource_get(&game->models, all->model[row]), place,
                  vec_scale(FACING(all, row), radius), minerals[all->model[row] % 5]);
    }
}
