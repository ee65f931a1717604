/* The last picture that a core made. It is no part of the state. */
#ifndef LIBRETRO_SCREEN_H
#define LIBRETRO_SCREEN_H

#include <libretro.h>
#include <simctl/canvas.h>

/* Zeroed, it is blank. */
struct screen {
    enum retro_pixel_format format;
    simctl_pixels picture;
    void *memory;
    size_t capacity;
};

/* Copies a frame, since the core's own may be gone by the time it is drawn. NULL repeats the last.
 */
void screen_keep(struct screen *screen, const void *pixels, unsigned width, unsigned height,
                 size_t pitch);

void screen_blank(struct screen *screen);

/* An `aspect` of 0 means square pixels. */
void screen_draw(const struct screen *screen, float aspect, simctl_canvas *canvas);

void screen_free(struct screen *screen);

#endif
