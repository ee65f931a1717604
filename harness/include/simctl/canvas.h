/* What a game's `draw` hook paints on. A module links against nothing: it calls through the struct.
 *
 *     static void draw(const simctl_match *match, const void *state, simctl_canvas *canvas)
 *     {
 *         const struct game *game = state;
 *         canvas->clear(canvas, 0x101018ff);
 *         canvas->camera(canvas, game->x, game->y, 40, 30);
 *         canvas->circle(canvas, game->x, game->y, 0.5f, 0, 0xffcc00ff);
 *         canvas->screen(canvas);
 *         canvas->text(canvas, 8, 8, 16, SIMCTL_ALIGN_LEFT, 0xffffffff, "Wave 1");
 *     }
 *
 * Drawing. `draw` paints the whole picture from the state, back to front. It may run any number of
 * times for one state, or never, and states come in any order, so it must not change the state or
 * the world, and should remember nothing. `simctl check` tests the first of these.
 *
 * Coordinates. x runs right and y down. Each `draw` starts on a black view, blending normally, in
 * screen units: (0, 0) is the view's top left corner and (width, height) its bottom right. After
 * `camera`, places and lengths are in the game's own units, until `screen`. The user's pan and zoom
 * move only what is drawn through a camera.
 *
 * Colours are 0xRRGGBBAA, with an alpha of 255 for opaque. It is not premultiplied.
 *
 * The canvas is valid until `draw` returns, and only on its thread. Each call copies what it keeps.
 * A call with a NaN, an infinity or nothing to show does nothing.
 *
 * Compatibility. simctl_canvas grows only at its end, and the other structs never change. All that
 * is declared here today is always set; ask SIMCTL_CANVAS_HAS before using a member that a later
 * header adds. C99 and C++.
 */
#ifndef SIMCTL_CANVAS_H
#define SIMCTL_CANVAS_H

#include "sim.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct simctl_point {
    float x, y;
} simctl_point;

typedef struct simctl_vertex {
    float x, y;
    uint32_t color;
} simctl_vertex;

enum {
    SIMCTL_BLEND_NORMAL,  /* covers what is there */
    SIMCTL_BLEND_ADD,     /* brightens it: light, fire */
    SIMCTL_BLEND_MULTIPLY /* darkens or tints it: shadow, fog */
};

enum { SIMCTL_ALIGN_LEFT, SIMCTL_ALIGN_CENTER, SIMCTL_ALIGN_RIGHT };

/* One pixel is one integer, in the machine's byte order. An X is not read. */
enum {
    SIMCTL_PIXELS_RGBA8888, /* uint32_t, like any other colour */
    SIMCTL_PIXELS_XRGB8888, /* uint32_t */
    SIMCTL_PIXELS_RGB565,   /* uint16_t */
    SIMCTL_PIXELS_XRGB1555  /* uint16_t */
};

/* A picture, top row first. Zero means the default. */
typedef struct simctl_pixels {
    const void *data;
    uint32_t width, height;
    uint32_t row_bytes; /* from one row to the next; 0 if rows have no gaps */
    uint32_t format;    /* SIMCTL_PIXELS_... */
    bool smooth;        /* scale it with a filter, not as sharp squares */
} simctl_pixels;

enum {
    SIMCTL_WAVE_SINE,
    SIMCTL_WAVE_SQUARE,
    SIMCTL_WAVE_TRIANGLE,
    SIMCTL_WAVE_SAW,
    SIMCTL_WAVE_NOISE
};

/* A short sound: a tone that fades out, or else the given samples. Zero means the default.
 *
 * `tick` and `id` name the event. Report it in each `draw` for as long as the state remembers it:
 * it plays at most once, and only while its tick is recent in a match that is moving forwards. So
 * a skipped frame does not lose it, and neither a rollback nor a seek repeats it. */
typedef struct simctl_sound {
    uint64_t tick; /* in which it happened, counted like the canvas's `tick` */
    uint64_t id;   /* tells it from the other sounds of that tick */
    float volume;  /* up to 1; 0 means 1 */
    float pan;     /* from -1, left, to 1, right */

    uint32_t wave; /* SIMCTL_WAVE_... */
    float start_hz;
    float end_hz; /* the pitch slides to this; 0 keeps it level */
    float duration_s;

    const int16_t *samples; /* mono; NULL for a tone */
    uint32_t sample_count;
    uint32_t sample_rate_hz; /* 0 means 48000 */
} simctl_sound;

struct simctl_canvas {
    uint32_t size; /* of this struct, in the simctl that is running */
    int32_t seat;  /* whose view this is, or -1 for an onlooker's; a split screen has several */
    uint64_t tick; /* of the state that is drawn; 0 is what `init` leaves */
    float width, height; /* of the view, in screen units; never 0 */
    float pixel_scale;   /* the display's pixels to a screen unit: 2 on a high-DPI one */

    /* Fills the whole view, whatever the camera and blend mode. */
    void (*clear)(simctl_canvas *canvas, uint32_t color);
    /* Looks at (x, y), from as close as still shows a box of that size around it. Units stay
     * square, so a view of another shape shows more along one axis. */
    void (*camera)(simctl_canvas *canvas, float x, float y, float width, float height);
    /* Goes back to screen units, for a HUD. */
    void (*screen)(simctl_canvas *canvas);
    /* Gives the corners of the view in the present units, with the user's pan and zoom. */
    void (*visible)(simctl_canvas *canvas, simctl_point *top_left, simctl_point *bottom_right);
    /* Sets a SIMCTL_BLEND_... mode for what follows. */
    void (*blend)(simctl_canvas *canvas, uint32_t mode);

    /* A `stroke` of 0 fills the shape. Any other is the width of an outline, centred on its edge.
     * Outlines and lines are at least one pixel wide. A rectangle's (x, y) is its top left. */
    void (*rect)(simctl_canvas *canvas, float x, float y, float width, float height, float stroke,
                 uint32_t color);
    void (*circle)(simctl_canvas *canvas, float x, float y, float radius, float stroke,
                   uint32_t color);
    /* One that is filled must be convex. */
    void (*polygon)(simctl_canvas *canvas, const simctl_point *points, size_t count, float stroke,
                    uint32_t color);
    void (*line)(simctl_canvas *canvas, float x0, float y0, float x1, float y1, float stroke,
                 uint32_t color);
    /* A disc that has `color` at its centre, and fades softly to nothing at its edge. */
    void (*glow)(simctl_canvas *canvas, float x, float y, float radius, uint32_t color);
    /* Each three of `count` vertices are a triangle, shaded from one corner's colour to the next.
     */
    void (*triangles)(simctl_canvas *canvas, const simctl_vertex *vertices, size_t count);

    /* One line of UTF-8, `height` high, with its top at y. `align` is a SIMCTL_ALIGN_..., and says
     * which part of it is at x. */
    void (*text)(simctl_canvas *canvas, float x, float y, float height, uint32_t align,
                 uint32_t color, const char *text);
    float (*text_width)(simctl_canvas *canvas, float height, const char *text);

    /* Stretches a picture over a rectangle. */
    void (*pixels)(simctl_canvas *canvas, float x, float y, float width, float height,
                   const simctl_pixels *pixels);

    /* At most two seconds of it are played. */
    void (*sound)(simctl_canvas *canvas, const simctl_sound *sound);
};

#define SIMCTL_CANVAS_HAS(canvas, member) \
    ((canvas)->size >= offsetof(simctl_canvas, member) + sizeof((canvas)->member))

#ifdef __cplusplus
}
#endif

#endif
