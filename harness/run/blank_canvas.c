#include "run/blank_canvas.h"

#include <math.h>
#include <string.h>

enum { VIEW_WIDTH = 1280, VIEW_HEIGHT = 720 };

static void camera(simctl_canvas *canvas, float x, float y, float width, float height)
{
    struct blank_canvas *blank = (struct blank_canvas *)canvas;
    float units_per_pixel = fmaxf(width / canvas->width, height / canvas->height);
    if (!(units_per_pixel > 0) || !isfinite(x + y + units_per_pixel)) return;
    float half_width = canvas->width * units_per_pixel / 2;
    float half_height = canvas->height * units_per_pixel / 2;
    blank->top_left = (simctl_point){x - half_width, y - half_height};
    blank->bottom_right = (simctl_point){x + half_width, y + half_height};
}

static void screen(simctl_canvas *canvas)
{
    struct blank_canvas *blank = (struct blank_canvas *)canvas;
    blank->top_left = (simctl_point){0, 0};
    blank->bottom_right = (simctl_point){canvas->width, canvas->height};
}

static void visible(simctl_canvas *canvas, simctl_point *top_left, simctl_point *bottom_right)
{
    const struct blank_canvas *blank = (const struct blank_canvas *)canvas;
    *top_left = blank->top_left;
    *bottom_right = blank->bottom_right;
}

static float text_width(simctl_canvas *canvas, float height, const char *text)
{
    (void)canvas;
    return text ? (float)strlen(text) * height / 2 : 0;
}

static void no_setting(simctl_canvas *canvas, uint32_t value)
{
    (void)canvas, (void)value;
}

static void no_stroke(simctl_canvas *canvas, float x0, float y0, float x1, float y1, float stroke,
                      uint32_t color)
{
    (void)canvas, (void)x0, (void)y0, (void)x1, (void)y1, (void)stroke, (void)color;
}

static void no_circle(simctl_canvas *canvas, float x, float y, float radius, float stroke,
                      uint32_t color)
{
    (void)canvas, (void)x, (void)y, (void)radius, (void)stroke, (void)color;
}

static void no_polygon(simctl_canvas *canvas, const simctl_point *points, size_t count,
                       float stroke, uint32_t color)
{
    (void)canvas, (void)points, (void)count, (void)stroke, (void)color;
}

static void no_glow(simctl_canvas *canvas, float x, float y, float radius, uint32_t color)
{
    (void)canvas, (void)x, (void)y, (void)radius, (void)color;
}

static void no_triangles(simctl_canvas *canvas, const simctl_vertex *vertices, size_t count)
{
    (void)canvas, (void)vertices, (void)count;
}

static void no_text(simctl_canvas *canvas, float x, float y, float height, uint32_t align,
                    uint32_t color, const char *text)
{
    (void)canvas, (void)x, (void)y, (void)height, (void)align, (void)color, (void)text;
}

static void no_pixels(simctl_canvas *canvas, float x, float y, float width, float height,
                      const simctl_pixels *pixels)
{
    (void)canvas, (void)x, (void)y, (void)width, (void)height, (void)pixels;
}

static void no_sound(simctl_canvas *canvas, const simctl_sound *sound)
{
    (void)canvas, (void)sound;
}

simctl_canvas *blank_canvas_begin(struct blank_canvas *blank, int32_t seat, uint64_t tick)
{
    blank->canvas = (simctl_canvas){.size = sizeof blank->canvas,
                                    .seat = seat,
                                    .tick = tick,
                                    .width = VIEW_WIDTH,
                                    .height = VIEW_HEIGHT,
                                    .pixel_scale = 1,
                                    .clear = no_setting,
                                    .camera = camera,
                                    .screen = screen,
                                    .visible = visible,
                                    .blend = no_setting,
                                    .rect = no_stroke,
                                    .circle = no_circle,
                                    .polygon = no_polygon,
                                    .line = no_stroke,
                                    .glow = no_glow,
                                    .triangles = no_triangles,
                                    .text = no_text,
                                    .text_width = text_width,
                                    .pixels = no_pixels,
                                    .sound = no_sound};
    screen(&blank->canvas);
    return &blank->canvas;
}
