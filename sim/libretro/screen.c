#include "screen.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 8192 };

void screen_keep(struct screen *screen, const void *pixels, unsigned width, unsigned height,
                 size_t pitch)
{
    if (!pixels || width == 0 || width > MAX_SIDE || height > MAX_SIDE) return;
    uint32_t format = screen->format == RETRO_PIXEL_FORMAT_XRGB8888 ? SIMCTL_PIXELS_XRGB8888
                      : screen->format == RETRO_PIXEL_FORMAT_RGB565 ? SIMCTL_PIXELS_RGB565
                                                                    : SIMCTL_PIXELS_XRGB1555;
    size_t row_bytes = (size_t)width * (format == SIMCTL_PIXELS_XRGB8888 ? 4 : 2);
    if (row_bytes * height > screen->capacity) {
        screen_free(screen);
        screen->memory = malloc(row_bytes * height);
        if (!screen->memory) return;
        screen->capacity = row_bytes * height;
    }
    for (size_t row = 0; row < height; row++)
        memcpy((char *)screen->memory + row * row_bytes, (const char *)pixels + row * pitch,
               row_bytes);
    screen->picture =
        (simctl_pixels){.data = screen->memory, .width = width, .height = height, .format = format};
}

void screen_blank(struct screen *screen)
{
    screen->picture = (simctl_pixels){0};
}

void screen_draw(const struct screen *screen, float aspect, simctl_canvas *canvas)
{
    float height = (float)screen->picture.height;
    float width = aspect > 0 ? height * aspect : (float)screen->picture.width;
    canvas->camera(canvas, width / 2, height / 2, width, height);
    canvas->pixels(canvas, 0, 0, width, height, &screen->picture);
}

void screen_free(struct screen *screen)
{
    free(screen->memory);
    *screen = (struct screen){.format = screen->format};
}
