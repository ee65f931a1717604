/* What the drawing files share. Through the camera, a unit is a tile. They need no libm. */
#ifndef DERELICT_DRAW_SCENE_H
#define DERELICT_DRAW_SCENE_H

#include "draw.h"

#define CORE_COLOR 0x45d8ffffu
#define BREACH_COLOR 0xff5a2effu
#define EXIT_COLOR 0x58f08cffu
#define SCIENTIST_COLOR 0xf4f0d8ffu
#define INK 0x07090effu

struct scene {
    simctl_canvas *canvas;
    const struct derelict *game;
    const struct world *world;
    const struct marine *hero; /* whom the camera follows, or NULL */
    simctl_point eye;
    simctl_point low, high; /* the corners of what is in view */
    bool is_close;          /* enough for small things to show */
    float time_s;
};

/* A place and a heading, for drawing in a body's own terms: x is ahead, and y to its right. */
struct pose {
    simctl_point at, ahead;
    float size;
};

static inline simctl_point point_of(struct vec v)
{
    return (simctl_point){(float)v.x / FIXED_ONE, (float)v.y / FIXED_ONE};
}

static inline const struct body *body_at(const struct scene *scene, struct handle body)
{
    return &scene->game->bodies.all[body.slot];
}

static inline simctl_point spot_of(const struct scene *scene, struct handle body)
{
    return point_of(body_at(scene, body)->position);
}

static inline bool in_view(const struct scene *scene, simctl_point at, float reach)
{
    return at.x + reach > scene->low.x && at.x - reach < scene->high.x &&
           at.y + reach > scene->low.y && at.y - reach < scene->high.y;
}

/* The column or row at a coordinate, from 0 to `count`. */
static inline int32_t tile_within(float at, int32_t count)
{
    return at < 0 ? 0 : at >= (float)count ? count : (int32_t)at;
}

static inline float share_of(int32_t part, int32_t whole)
{
    return whole > 0 ? (float)fixed_clamp(part, 0, whole) / (float)whole : 0;
}

static inline simctl_point pose_point(const struct pose *pose, float x, float y)
{
    return (simctl_point){pose->at.x + (pose->ahead.x * x - pose->ahead.y * y) * pose->size,
                          pose->at.y + (pose->ahead.y * x + pose->ahead.x * y) * pose->size};
}

/* Close to the sine of so many whole turns. */
float wave(float turns);
simctl_point heading(float turns);

/* From 0 to 1, and always the same for the same numbers. */
float noise(uint32_t a, uint32_t b);

uint32_t fade(uint32_t color, float alpha);
uint32_t shade(uint32_t color, float brightness);
uint32_t seat_color(uint32_t seat);
uint32_t weapon_color(enum weapon weapon);

/* Ticks since the marine fired, or INT32_MAX if that is not known. */
int32_t ticks_since_shot(const struct scene *scene, const struct marine *marine);

void fill(const struct scene *scene, float x, float y, float width, float height, uint32_t color);
void disc(const struct scene *scene, simctl_point at, float radius, uint32_t color);
void halo(const struct scene *scene, simctl_point at, float radius, uint32_t color);
void stroke(const struct scene *scene, simctl_point from, simctl_point to, float width,
            uint32_t color);

/* A share of a ring, clockwise from the top. */
void arc(const struct scene *scene, simctl_point at, float radius, float width, float share,
         uint32_t color);

/* These take the pose's own units. */
void limb(const struct scene *scene, const struct pose *pose, simctl_point from, simctl_point to,
          float width, uint32_t color);
void ellipse(const struct scene *scene, const struct pose *pose, simctl_point middle,
             simctl_point radii, uint32_t color);

/* The layers, from back to front. Light falls on those before it. */
void draw_deck(const struct scene *scene);
void draw_fittings(const struct scene *scene);
void draw_light(const struct scene *scene);
void draw_hull(const struct scene *scene);
void draw_devices(const struct scene *scene);
void draw_actors(const struct scene *scene);
void draw_effects(const struct scene *scene);
void draw_labels(const struct scene *scene);
void draw_hud(const struct scene *scene);
void draw_sounds(const struct scene *scene);

#endif
