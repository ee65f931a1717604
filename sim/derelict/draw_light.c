/* Light and shadow: a small picture of how bright each spot is, multiplied over the deck. */
#include "draw_scene.h"
#include "rays.h"

#define AMBIENT 0x2e3550ffu
#define WALL_BITE 0.55f /* how far light gets into what stops it, so that its face is lit */

enum { MAX_SAMPLES = 20000, MOST_PER_TILE = 5, RAYS = 128 };

struct light_map {
    int32_t left, top, columns, rows; /* in samples */
    int32_t per_tile;
    uint32_t samples[MAX_SAMPLES];
};

struct lamp {
    struct vec position;
    float reach;
    uint32_t color;
    simctl_point beam; /* its direction, or zero for light all round */
    uint32_t blockers; /* layers */
};

/* A measure of angle from 0 to RAYS that needs no trigonometry: the way round a diamond. */
static float ray_number(float x, float y)
{
    float span = (x < 0 ? -x : x) + (y < 0 ? -y : y);
    float across = span > 0 ? x / span : 1;
    return (y >= 0 ? 1 - across : 3 + across) * (RAYS / 4.0f);
}

static struct vec ray_direction(int32_t ray)
{
    int32_t quarter = RAYS / 4;
    int32_t x = ray < 2 * quarter ? quarter - ray : ray - 3 * quarter;
    int32_t y = (quarter - fixed_abs(x)) * (ray < 2 * quarter ? 1 : -1);
    return vec_resize((struct vec){x * FIXED_ONE / quarter, y * FIXED_ONE / quarter}, FIXED_ONE);
}

/* How far the light gets along each ray, squared. The first two come again at the end. */
static void cast_rays(const struct scene *scene, const struct lamp *lamp, float *depths)
{
    const struct ray_filter filter = {.layers = lamp->blockers};
    for (int32_t i = 0; i < RAYS; i++) {
        struct ray ray = {lamp->position, ray_direction(i), (int32_t)(lamp->reach * FIXED_ONE)};
        struct ray_hit hit =
            rays_cast(&scene->game->bodies, NULL, &scene->world->ship, &ray, &filter);
        float depth = (float)fixed_min(hit.distance, ray.length) / FIXED_ONE + WALL_BITE;
        depths[i] = depth * depth;
    }
    depths[RAYS] = depths[0];
    depths[RAYS + 1] = depths[1];
}

static float brightness_at(const struct lamp *lamp, const float *depths, float x, float y)
{
    float square = x * x + y * y;
    float left = 1 - square / (lamp->reach * lamp->reach);
    if (left <= 0) return 0;
    if (lamp->beam.x != 0 || lamp->beam.y != 0) {
        float along = x * lamp->beam.x + y * lamp->beam.y;
        float inside = along > 0 ? (along * along / square - 0.74f) * 6 : 0;
        if (inside <= 0) return 0;
        left *= inside < 1 ? inside : 1;
    } else {
        left *= left;
    }
    float number = ray_number(x, y);
    int32_t ray = (int32_t)number;
    float next = number - (float)ray;
    return left * ((square < depths[ray] ? 1 - next : 0) + (square < depths[ray + 1] ? next : 0));
}

static uint32_t add_light(uint32_t sample, uint32_t color, float brightness)
{
    uint32_t strength = (uint32_t)(brightness * 256);
    uint32_t sum = 0xff;
    /* Each light fills a share of what is left, so that many together never glare. */
    for (uint32_t shift = 8; shift < 32; shift += 8) {
        uint32_t had = sample >> shift & 0xff;
        sum |= (had + (255 - had) * (color >> shift & 0xff) * strength / (255 * 256)) << shift;
    }
    return sum;
}

static void shine(const struct scene *scene, struct light_map *map, struct lamp lamp)
{
    simctl_point at = point_of(lamp.position);
    if (!in_view(scene, at, lamp.reach)) return;
    float depths[RAYS + 2];
    cast_rays(scene, &lamp, depths);
    float per_tile = (float)map->per_tile;
    float step = 1 / per_tile;
    int32_t reach = (int32_t)(lamp.reach * per_tile) + 1;
    int32_t column = (int32_t)(at.x * per_tile) - map->left;
    int32_t row = (int32_t)(at.y * per_tile) - map->top;
    for (int32_t y = fixed_max(row - reach, 0); y < fixed_min(row + reach, map->rows); y++) {
        for (int32_t x = fixed_max(column - reach, 0); x < fixed_min(column + reach, map->columns);
             x++) {
            float brightness =
                brightness_at(&lamp, depths, ((float)(map->left + x) + 0.5f) * step - at.x,
                              ((float)(map->top + y) + 0.5f) * step - at.y);
            uint32_t *sample = &map->samples[y * map->columns + x];
            if (brightness > 0) *sample = add_light(*sample, lamp.color, brightness);
        }
    }
}

static void light_rooms(const struct scene *scene, struct light_map *map)
{
    static const uint32_t tints[] = {0x7fa8d0ff, 0xd89a50ff, 0x58b0a8ff, 0x8c88d0ff, 0xb8b090ff};
    for (uint32_t i = 0; i < 2 * SHIP_ROOMS; i++) {
        const struct room *room = &scene->world->ship.rooms[i / 2];
        struct vec inset = {5 * FIXED_ONE / 2, 2 * FIXED_ONE};
        struct vec position = i % 2 ? vec_add(room->low, inset) : vec_sub(room->high, inset);
        bool stutters = noise(i, 7) < 0.2f && noise(i, (uint32_t)(scene->time_s * 9)) < 0.2f;
        uint32_t color = shade(tints[(i / 2 + i % 2 * 2) % 5], stutters ? 0.5f : 0.9f);
        shine(scene, map, (struct lamp){position, 7, color, {0, 0}, SIGHT_LAYERS});
    }
}

static void light_objectives(const struct scene *scene, struct light_map *map)
{
    const struct derelict *game = scene->game;
    const struct ship *ship = &scene->world->ship;
    struct lamp lamp = {ship->rooms[ship->airlock_room].hub,
                        5,
                        shade(EXIT_COLOR, 0.6f),
                        {0, 0},
                        LAYER_BIT(LAYER_DOOR)};
    shine(scene, map, lamp);
    for (int32_t i = 0; i < scene->world->rules.cores; i++) {
        lamp.position = body_at(scene, game->cores[i].body)->position;
        lamp.color = shade(CORE_COLOR, game->cores[i].work_left ? 0.9f : 0.3f);
        shine(scene, map, lamp);
    }
    for (int32_t i = 0; i < scene->world->rules.breaches; i++) {
        lamp.position = body_at(scene, game->breaches[i].body)->position;
        lamp.color = shade(0xff3818ff, 0.85f + 0.15f * wave(scene->time_s * 0.7f));
        if (game->breaches[i].work_left) shine(scene, map, lamp);
    }
}

static void light_marines(const struct scene *scene, struct light_map *map)
{
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        const struct marine *marine = &scene->game->marines[seat];
        if (marine->status != MARINE_ACTIVE) continue;
        struct vec position = body_at(scene, marine->body)->position;
        bool flashes = ticks_since_shot(scene, marine) < 3;
        uint32_t color = flashes ? shade(weapon_color(marine->weapon), 0.8f) : 0x605c54ff;
        shine(scene, map,
              (struct lamp){position, flashes ? 4.5f : 3, color, {0, 0}, OBSTACLE_LAYERS});
        shine(scene, map,
              (struct lamp){position, 10, 0xfff2d0ff, point_of(marine->facing), OBSTACLE_LAYERS});
    }
}

void draw_light(const struct scene *scene)
{
    simctl_canvas *canvas = scene->canvas;
    struct light_map map;
    int32_t left = tile_within(scene->low.x - 1, SHIP_WIDTH);
    int32_t top = tile_within(scene->low.y - 1, SHIP_HEIGHT);
    int32_t width = tile_within(scene->high.x + 2, SHIP_WIDTH) - left;
    int32_t height = tile_within(scene->high.y + 2, SHIP_HEIGHT) - top;
    map.per_tile = MOST_PER_TILE;
    while (width * height * map.per_tile * map.per_tile > MAX_SAMPLES) map.per_tile--;
    map.left = left * map.per_tile;
    map.top = top * map.per_tile;
    map.columns = width * map.per_tile;
    map.rows = height * map.per_tile;
    for (int32_t i = 0; i < map.columns * map.rows; i++) map.samples[i] = AMBIENT;
    light_rooms(scene, &map);
    light_objectives(scene, &map);
    light_marines(scene, &map);

    const simctl_pixels pixels = {.data = map.samples,
                                  .width = (uint32_t)map.columns,
                                  .height = (uint32_t)map.rows,
                                  .smooth = true};
    canvas->blend(canvas, SIMCTL_BLEND_MULTIPLY);
    canvas->pixels(canvas, (float)left, (float)top, (float)width, (float)height, &pixels);
    canvas->blend(canvas, SIMCTL_BLEND_NORMAL);
}
