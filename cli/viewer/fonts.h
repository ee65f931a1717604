/* The system's fonts, drawn glyph by glyph from a cache. Sizes here are in pixels. */
#ifndef VIEWER_FONTS_H
#define VIEWER_FONTS_H

#include <SDL2/SDL_ttf.h>

#include "base/problem.h"
#include "show/display.h"

enum face { FACE_PLAIN, FACE_BOLD, FACE_MONO, FACE_COUNT };

enum { GLYPH_SLOTS = 2048 };

struct glyph {
    uint64_t key;
    SDL_Texture *texture; /* NULL for a blank */
    int width, height;
};

/* Zeroed, they can be closed. */
struct fonts {
    SDL_Renderer *renderer;
    TTF_Font *faces[FACE_COUNT];
    float line_heights[FACE_COUNT]; /* for a size of 1 */
    struct metrics metrics[FACE_COUNT];
    struct glyph glyphs[GLYPH_SLOTS];
    size_t glyph_count;
};

struct lettering {
    enum face face;
    float height; /* of a line */
    uint32_t color;
    SDL_BlendMode blend;
};

bool fonts_open(struct fonts *fonts, SDL_Renderer *renderer, struct problem *problem);

/* Draws characters for as long as they start left of `right`. */
void fonts_draw(struct fonts *fonts, const struct lettering *lettering, float x, float y,
                float right, const char *text);

void fonts_close(struct fonts *fonts);

void tint_texture(SDL_Texture *texture, uint32_t color, SDL_BlendMode blend);

#endif
