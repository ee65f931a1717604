/* Puts a display list on SDL's renderer. */
#include <math.h>

#include "cli/viewer/window.h"

enum { GLOW_SIDE = 128, LARGEST_TEXEL = 4096 };

/* Edges are rounded, not sizes, so that neighbours meet. */
static SDL_Rect to_pixels(const struct window *window, struct box box)
{
    int left = (int)lroundf(box.x * window->scale);
    int top = (int)lroundf(box.y * window->scale);
    return (SDL_Rect){left, top, (int)lroundf((box.x + box.width) * window->scale) - left,
                      (int)lroundf((box.y + box.height) * window->scale) - top};
}

void window_clip(struct window *window, const struct box *box)
{
    SDL_Rect pixels = box ? to_pixels(window, *box) : (SDL_Rect){0};
    SDL_RenderSetClipRect(window->renderer, box ? &pixels : NULL);
}

/* SDL's multiplying ignores alpha, so there a colour is thinned with white instead. */
static SDL_Color to_color(uint32_t color, SDL_BlendMode blend)
{
    Uint8 parts[] = {(Uint8)(color >> 24), (Uint8)(color >> 16), (Uint8)(color >> 8), (Uint8)color};
    for (int i = 0; blend == SDL_BLENDMODE_MOD && i < 3; i++)
        parts[i] = (Uint8)(255 - (255 - parts[i]) * parts[3] / 255);
    return (SDL_Color){parts[0], parts[1], parts[2], parts[3]};
}

void window_fill(struct window *window, struct box box, uint32_t color, SDL_BlendMode blend)
{
    SDL_Rect pixels = to_pixels(window, box);
    SDL_Color parts = to_color(color, blend);
    if (pixels.w <= 0 || pixels.h <= 0) return;
    bool covers = blend == SDL_BLENDMODE_BLEND && parts.a == 255;
    SDL_SetRenderDrawBlendMode(window->renderer, covers ? SDL_BLENDMODE_NONE : blend);
    SDL_SetRenderDrawColor(window->renderer, parts.r, parts.g, parts.b, parts.a);
    SDL_RenderFillRect(window->renderer, &pixels);
}

static void show_triangles(struct window *window, struct box view, const struct display_item *item,
                           SDL_BlendMode blend)
{
    const simctl_vertex *given = display_payload(item);
    size_t count = item->size / sizeof *given;
    window->scratch.size = 0;
    SDL_Vertex *vertices = buffer_extend(&window->scratch, count * sizeof *vertices);
    if (!vertices) return;
    bool covers = blend == SDL_BLENDMODE_BLEND;
    for (size_t i = 0; i < count; i++) {
        vertices[i] = (SDL_Vertex){.position = {(view.x + given[i].x) * window->scale,
                                                (view.y + given[i].y) * window->scale},
                                   .color = to_color(given[i].color, blend)};
        covers = covers && vertices[i].color.a == 255;
    }
    SDL_SetRenderDrawBlendMode(window->renderer, covers ? SDL_BLENDMODE_NONE : blend);
    SDL_RenderGeometry(window->renderer, NULL, vertices, (int)count, NULL, 0);
}

/* Along one axis: keeps the texels that are in view, and a neighbour for the filter. */
static void crop(float side, int texels, float *start, float *length, int *first, int *count)
{
    float texel = *length / (float)texels;
    float from = fmaxf(floorf(-*start / texel) - 1, 0);
    float to = fminf(ceilf((side - *start) / texel) + 1, (float)texels);
    *first = (int)fminf(from, (float)texels);
    *count = to > from ? (int)(to - from) : 0;
    *start = fmaxf(*start + from * texel, -LARGEST_TEXEL);
    *length = fminf((float)*count * texel, side + 2 * LARGEST_TEXEL);
}

static void show_texture(struct window *window, struct box view, struct box box,
                         SDL_Texture *texture)
{
    SDL_Rect part = {0};
    SDL_QueryTexture(texture, NULL, NULL, &part.w, &part.h);
    if (box.width * window->scale < 0.5f || box.height * window->scale < 0.5f) return;
    crop(view.width, part.w, &box.x, &box.width, &part.x, &part.w);
    crop(view.height, part.h, &box.y, &box.height, &part.y, &part.h);
    box.x += view.x;
    box.y += view.y;
    SDL_Rect pixels = to_pixels(window, box);
    if (part.w > 0 && part.h > 0) SDL_RenderCopy(window->renderer, texture, &part, &pixels);
}

/* The colours are changed, to the order of channels that renderers work in. */
static SDL_Texture *make_texture(struct window *window, uint32_t *colors, int columns, int rows,
                                 SDL_BlendMode blend)
{
    for (int i = 0; i < columns * rows; i++) {
        SDL_Color parts = to_color(colors[i], blend);
        colors[i] = (uint32_t)parts.a << 24 | (uint32_t)(parts.r << 16 | parts.g << 8 | parts.b);
    }
    SDL_Texture *texture = SDL_CreateTexture(window->renderer, SDL_PIXELFORMAT_ARGB8888,
                                             SDL_TEXTUREACCESS_STREAMING, columns, rows);
    if (texture) SDL_UpdateTexture(texture, NULL, colors, columns * (int)sizeof *colors);
    if (texture) SDL_SetTextureBlendMode(texture, blend);
    return texture;
}

static SDL_Texture *make_glow(struct window *window, uint32_t color, SDL_BlendMode blend)
{
    uint32_t colors[GLOW_SIDE * GLOW_SIDE];
    for (int row = 0; row < GLOW_SIDE; row++) {
        for (int column = 0; column < GLOW_SIDE; column++) {
            float x = ((float)column + 0.5f) * 2 / GLOW_SIDE - 1;
            float y = ((float)row + 0.5f) * 2 / GLOW_SIDE - 1;
            float left = fmaxf(1 - sqrtf(x * x + y * y), 0);
            float alpha = left * left * (3 - 2 * left) * (float)(color & 0xff);
            colors[row * GLOW_SIDE + column] = (color & 0xffffff00) | (uint32_t)alpha;
        }
    }
    SDL_Texture *texture = make_texture(window, colors, GLOW_SIDE, GLOW_SIDE, blend);
    if (texture) SDL_SetTextureScaleMode(texture, SDL_ScaleModeLinear);
    return texture;
}

static void show_glow(struct window *window, struct box view, const struct display_item *item,
                      SDL_BlendMode blend)
{
    if (!window->glow) window->glow = make_glow(window, 0xffffffff, SDL_BLENDMODE_BLEND);
    SDL_Texture *own = blend == SDL_BLENDMODE_MOD ? make_glow(window, item->color, blend) : NULL;
    if (window->glow) tint_texture(window->glow, item->color, blend);
    if (own || window->glow) show_texture(window, view, item->box, own ? own : window->glow);
    if (own) SDL_DestroyTexture(own);
}

static void show_pixels(struct window *window, struct box view, const struct display_item *item,
                        SDL_BlendMode blend)
{
    window->scratch.size = 0;
    if (!buffer_append(&window->scratch, display_payload(item), item->size)) return;
    SDL_Texture *texture = make_texture(window, BUFFER_ITEMS(window->scratch, uint32_t),
                                        (int)item->columns, (int)item->rows, blend);
    if (!texture) return;
    SDL_SetTextureScaleMode(texture, item->smooth ? SDL_ScaleModeLinear : SDL_ScaleModeNearest);
    show_texture(window, view, item->box, texture);
    SDL_DestroyTexture(texture);
}

void window_show_list(struct window *window, struct box view, const struct buffer *list)
{
    static const SDL_BlendMode blends[] = {SDL_BLENDMODE_BLEND, SDL_BLENDMODE_ADD,
                                           SDL_BLENDMODE_MOD};
    const float scale = window->scale;
    window_clip(window, &view);
    window_fill(window, view, 0x000000ff, SDL_BLENDMODE_BLEND);
    for (const struct display_item *item = NULL; (item = display_next(list, item)) != NULL;) {
        SDL_BlendMode blend = blends[item->blend];
        struct box box = {view.x + item->box.x, view.y + item->box.y, item->box.width,
                          item->box.height};
        /* A glyph's empty corners would multiply too. */
        struct lettering lettering = {FACE_BOLD, box.height * scale, item->color,
                                      blend == SDL_BLENDMODE_MOD ? SDL_BLENDMODE_BLEND : blend};
        switch (item->kind) {
        case DISPLAY_RECT: window_fill(window, box, item->color, blend); break;
        case DISPLAY_TRIANGLES: show_triangles(window, view, item, blend); break;
        case DISPLAY_GLOW: show_glow(window, view, item, blend); break;
        case DISPLAY_PIXELS: show_pixels(window, view, item, blend); break;
        case DISPLAY_TEXT:
            fonts_draw(&window->fonts, &lettering, box.x * scale, box.y * scale,
                       (view.x + view.width) * scale, display_payload(item));
            break;
        default: break;
        }
    }
    window_clip(window, NULL);
}
