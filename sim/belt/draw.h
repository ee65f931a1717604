/* The picture and the sounds. */
#ifndef BELT_DRAW_H
#define BELT_DRAW_H

#include "state.h"

#include <simctl/canvas.h>

void draw_belt(const struct belt *game, simctl_canvas *canvas);

/* The rest is shared by the files that draw. */

struct picture {
    simctl_canvas *canvas;
    const struct belt *game;
    const struct scene *scene;
    uint32_t hero; /* the row of the viewer's ship, or NO_ROW */
    struct vec eye;
    struct vec low, high; /* the corners of the view */
    float pixel;          /* a screen unit, in the game's */
};

void draw_backdrop(const struct picture *picture);
void draw_asteroids(const struct picture *picture);
void draw_shots(const struct picture *picture);
void draw_ships(const struct picture *picture);
void draw_sparks(const struct picture *picture);
void draw_hud(const struct picture *picture);

#define SUNWARD vec(-0.6f, -0.8f)

static inline bool is_in_view(const struct picture *picture, struct vec place, float radius)
{
    return place.x + radius > picture->low.x && place.x - radius < picture->high.x &&
           place.y + radius > picture->low.y && place.y - radius < picture->high.y;
}

static inline uint32_t color_of_pilot(const struct picture *picture, uint32_t pilot)
{
    return picture->scene->fleets[fleet_of(picture->scene, pilot)].color;
}

static inline uint32_t color_fade(uint32_t color, float opacity)
{
    return (color & 0xffffff00) | (uint32_t)(real_clamp(opacity, 0, 1) * 255);
}

static inline uint32_t color_mix(uint32_t from, uint32_t to, float part)
{
    uint32_t weight = (uint32_t)(real_clamp(part, 0, 1) * 256);
    uint32_t mixed = 0;
    for (int shift = 0; shift < 32; shift += 8)
        mixed |=
            ((from >> shift & 255) * (256 - weight) + (to >> shift & 255) * weight) >> 8 << shift;
    return mixed;
}

static inline simctl_vertex vertex(struct vec place, uint32_t color)
{
    return (simctl_vertex){place.x, place.y, color};
}

#endif
