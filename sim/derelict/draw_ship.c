/* The deck and the walls' faces, which are lit, and the hull and space around them. */
#include "draw_scene.h"

#define FACE_HEIGHT 0.62f /* of the wall that shows north of a floor */
#define HULL_COLOR 0x0d111aff

enum { STARS = 420 };

struct tile_range {
    int32_t left, top, right, bottom; /* the last two are one past */
};

static struct tile_range tiles_in_view(const struct scene *scene)
{
    return (struct tile_range){
        tile_within(scene->low.x, SHIP_WIDTH), tile_within(scene->low.y, SHIP_HEIGHT),
        tile_within(scene->high.x + 1, SHIP_WIDTH), tile_within(scene->high.y + 1, SHIP_HEIGHT)};
}

static uint32_t room_of(const struct scene *scene, int32_t column, int32_t row)
{
    if (column < 0 || column >= SHIP_WIDTH || row < 0 || row >= SHIP_HEIGHT) return NO_ROOM;
    return scene->world->ship.tiles[row * SHIP_WIDTH + column].room;
}

static bool is_floor(const struct scene *scene, int32_t column, int32_t row)
{
    return room_of(scene, column, row) != NO_ROOM;
}

static bool is_corridor(const struct room *room, int32_t column, int32_t row)
{
    return column * FIXED_ONE < room->low.x || column * FIXED_ONE >= room->high.x ||
           row * FIXED_ONE < room->low.y || row * FIXED_ONE >= room->high.y;
}

static void draw_grating(const struct scene *scene, float x, float y, uint32_t color)
{
    fill(scene, x + 0.12f, y + 0.12f, 0.76f, 0.76f, shade(color, 0.42f));
    for (int bar = 0; bar < 4; bar++)
        fill(scene, x + 0.12f, y + 0.2f + 0.17f * (float)bar, 0.76f, 0.08f, shade(color, 0.9f));
}

static void draw_floor_tile(const struct scene *scene, int32_t column, int32_t row, uint32_t index)
{
    static const uint32_t paints[] = {0x8c99abff, 0x98968fff, 0x849c9fff, 0x8f90a8ff};
    bool in_corridor = is_corridor(&scene->world->ship.rooms[index], column, row);
    float luck = noise((uint32_t)column, (uint32_t)row);
    uint32_t color = shade(in_corridor ? 0x7e8692ff : paints[index % 4], 0.9f + 0.14f * luck);
    float x = (float)column;
    float y = (float)row;
    fill(scene, x, y, 1, 1, scene->is_close ? shade(color, 0.66f) : color);
    if (!scene->is_close) return;
    fill(scene, x + 0.025f, y + 0.025f, 0.95f, 0.95f, color);
    fill(scene, x + 0.025f, y + 0.025f, 0.95f, 0.04f, shade(color, 1.14f));
    if (in_corridor || luck < 0.035f) {
        draw_grating(scene, x, y, color);
    } else if ((column + row) % 2 == 0) {
        fill(scene, x + 0.12f, y + 0.14f, 0.06f, 0.06f, shade(color, 0.7f));
        fill(scene, x + 0.82f, y + 0.82f, 0.06f, 0.06f, shade(color, 0.7f));
    }
}

static void draw_wall_face(const struct scene *scene, int32_t column, int32_t row)
{
    float x = (float)column;
    float top = (float)row + 1 - FACE_HEIGHT;
    float luck = noise((uint32_t)row, (uint32_t)column);
    fill(scene, x, top, 1, FACE_HEIGHT, 0x5b6679ff);
    if (!scene->is_close) return;
    fill(scene, x + 0.05f, top + 0.08f, 0.9f, 0.4f, shade(0x77849bff, 0.9f + 0.2f * luck));
    fill(scene, x, top + FACE_HEIGHT - 0.09f, 1, 0.09f, 0x2a303cff);
    for (int slat = 0; luck < 0.25f && slat < 3; slat++)
        fill(scene, x + 0.2f, top + 0.14f + 0.1f * (float)slat, 0.6f, 0.05f, 0x363e4dff);
}

/* Walls throw a soft shadow on the floor beside them. */
static void draw_wall_shadows(const struct scene *scene, int32_t column, int32_t row)
{
    for (uint32_t side = 0; side < SIDES; side += 2) {
        struct vec step = ship_side_step(side);
        if (is_floor(scene, column + step.x, row + step.y)) continue;
        for (int band = 1; band <= 3; band++) {
            float depth = (side == NORTH ? 0.16f : 0.09f) * (float)band;
            fill(scene, (float)column + (step.x > 0 ? 1 - depth : 0),
                 (float)row + (step.y > 0 ? 1 - depth : 0), step.x ? depth : 1, step.y ? depth : 1,
                 0x00000024);
        }
    }
}

static void draw_room_markings(const struct scene *scene, uint32_t index)
{
    static const char *const names[SHIP_ROOMS] = {
        "REACTOR",  "COOLANT", "CARGO A", "ARMOURY", "ENGINES", "WORKSHOP",
        "MESS",     "MED BAY", "COMMS",   "FUEL",    "HYDRO",   "QUARTERS",
        "CRYO BAY", "BRIDGE",  "STORES",  "CARGO B", "LAB",     "BRIG"};
    simctl_canvas *canvas = scene->canvas;
    const struct room *room = &scene->world->ship.rooms[index];
    simctl_point hub = point_of(room->hub);
    if (!in_view(scene, hub, 9)) return;
    bool is_airlock = index == scene->world->ship.airlock_room;
    canvas->text(canvas, hub.x, hub.y - 3.5f, 1.05f, SIMCTL_ALIGN_CENTER, 0xffffff46,
                 is_airlock ? "AIRLOCK" : names[index]);
    if (!is_airlock) canvas->circle(canvas, hub.x, hub.y, 2.05f, 0.1f, 0xf0c05060);
    simctl_point low = point_of(room->low);
    simctl_point size = point_of(vec_sub(room->high, room->low));
    for (uint32_t i = 0; scene->is_close && i < 7; i++) {
        simctl_point at = {low.x + 1 + (size.x - 2) * noise(index, 3 * i),
                           low.y + 1 + (size.y - 2) * noise(index, 3 * i + 1)};
        halo(scene, at, 0.7f + noise(index, 3 * i + 2), i % 3 ? 0x14120e66 : 0x5a0c0c80);
    }
}

void draw_deck(const struct scene *scene)
{
    struct tile_range range = tiles_in_view(scene);
    for (int32_t row = range.top; row < range.bottom; row++) {
        for (int32_t column = range.left; column < range.right; column++) {
            uint32_t room = room_of(scene, column, row);
            if (room != NO_ROOM) draw_floor_tile(scene, column, row, room);
            if (room != NO_ROOM && scene->is_close) draw_wall_shadows(scene, column, row);
            if (room == NO_ROOM && is_floor(scene, column, row + 1))
                draw_wall_face(scene, column, row);
        }
    }
    for (uint32_t room = 0; room < SHIP_ROOMS; room++) draw_room_markings(scene, room);
}

/* Seams, pipes and ducts, which run the ship's whole length between the rooms. */
static void draw_plumbing(const struct scene *scene, int32_t column, int32_t row)
{
    float x = (float)column;
    float y = (float)row;
    if (column % 2 == 0) fill(scene, x, y, 0.04f, 1, 0x05070bff);
    if (row % 2 == 0) fill(scene, x, y, 1, 0.04f, 0x05070bff);
    if (noise((uint32_t)column, 11) < 0.22f) {
        fill(scene, x + 0.22f, y, 0.56f, 1, 0x171d2aff);
        fill(scene, x + 0.22f, y + 0.4f, 0.56f, 0.07f, 0x0a0d14ff);
    }
    for (int pipe = 0; noise((uint32_t)row, 12) < 0.3f && pipe < 2; pipe++) {
        float top = y + 0.22f + 0.32f * (float)pipe;
        fill(scene, x, top, 1, 0.2f, pipe ? 0x262020ff : 0x1a2433ff);
        fill(scene, x, top + 0.03f, 1, 0.05f, pipe ? 0x3a302cff : 0x28364cff);
        if (column % 3 == 0) fill(scene, x + 0.4f, top - 0.03f, 0.14f, 0.26f, 0x2c3548ff);
    }
}

/* The top of a wall: a bright rim towards each floor, and plating further in. */
static void draw_wall_top(const struct scene *scene, int32_t column, int32_t row)
{
    const float rim = 0.2f;
    const uint32_t rim_color = 0x3b465cff;
    float x = (float)column;
    float y = (float)row;
    bool has_face = is_floor(scene, column, row + 1);
    float height = has_face ? 1 - FACE_HEIGHT : 1;
    float plate = noise((uint32_t)column / 2, (uint32_t)row / 2 + 99);
    fill(scene, x, y, 1, height, shade(HULL_COLOR, 0.9f + 0.45f * plate));
    if (scene->is_close && !has_face) draw_plumbing(scene, column, row);
    if (has_face) fill(scene, x, y + height - rim, 1, rim, rim_color);
    if (is_floor(scene, column, row - 1)) fill(scene, x, y, 1, rim, rim_color);
    for (int32_t way = -1; way <= 1; way += 2) {
        float edge = way < 0 ? x : x + 1 - rim;
        if (is_floor(scene, column + way, row))
            fill(scene, edge, y, rim, height, rim_color);
        else if (!has_face && is_floor(scene, column + way, row + 1))
            fill(scene, edge, y + 1 - FACE_HEIGHT - rim, rim, FACE_HEIGHT + rim, rim_color);
        if (is_floor(scene, column + way, row - 1)) fill(scene, edge, y, rim, rim, rim_color);
    }
    if (has_face && column % 4 == 1) {
        fill(scene, x + 0.15f, y + 0.52f, 0.7f, 0.09f, 0xcfeaffff);
        halo(scene, (simctl_point){x + 0.5f, y + 0.6f}, 0.6f, 0x9fd4ff50);
    }
}

static void draw_stars(const struct scene *scene)
{
    float width = scene->high.x - scene->low.x;
    float size = 1.5f * width / scene->canvas->width;
    for (uint32_t star = 0; star < STARS; star++) {
        float x = scene->low.x + width * noise(star, 1);
        float y = scene->low.y + (scene->high.y - scene->low.y) * noise(star, 2);
        if (x < -1 || y < -1 || x > SHIP_WIDTH || y > SHIP_HEIGHT)
            fill(scene, x, y, size, size, fade(0xd8e6ffff, 0.15f + 0.7f * noise(star, 3)));
    }
}

/* What lies outside the tiles: the skin, the bow and the dead engines. */
static void draw_outside(const struct scene *scene)
{
    const float right = SHIP_WIDTH;
    const float bottom = SHIP_HEIGHT;
    const simctl_point bow[] = {{right, 0}, {right + 9, 20}, {right + 9, 36}, {right, bottom}};
    const simctl_point skin[] = {{0, 0}, bow[0], bow[1], bow[2], bow[3], {0, bottom}};
    draw_stars(scene);
    for (int engine = 0; engine < 3; engine++) {
        float y = 11 + 17 * (float)engine;
        const simctl_point bell[] = {{0, y - 3}, {0, y + 3}, {-6, y + 5}, {-6, y - 5}};
        halo(scene, (simctl_point){-6, y}, 6, 0x2c6cff60);
        scene->canvas->polygon(scene->canvas, bell, 4, 0, shade(HULL_COLOR, 1.6f));
        scene->canvas->polygon(scene->canvas, bell, 4, 0.25f, 0x2b3446ff);
    }
    scene->canvas->polygon(scene->canvas, bow, 4, 0, shade(HULL_COLOR, 1.2f));
    scene->canvas->polygon(scene->canvas, skin, 6, 0.35f, 0x2b3446ff);
}

void draw_hull(const struct scene *scene)
{
    struct tile_range range = tiles_in_view(scene);
    if (scene->low.x < 0 || scene->low.y < 0 || scene->high.x > SHIP_WIDTH ||
        scene->high.y > SHIP_HEIGHT)
        draw_outside(scene);
    for (int32_t row = range.top; row < range.bottom; row++)
        for (int32_t column = range.left; column < range.right; column++)
            if (!is_floor(scene, column, row)) draw_wall_top(scene, column, row);
}
