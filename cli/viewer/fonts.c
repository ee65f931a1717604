#include "cli/viewer/fonts.h"

#include <fontconfig/fontconfig.h>
#include <math.h>

#include "base/random.h"

enum { MEASURING_SIZE = 256, LARGEST_GLYPH_SIZE = 192, TALLEST_LINE = 4096 };

static TTF_Font *open_face(const char *wanted)
{
    FcResult result = FcResultNoMatch;
    FcPattern *pattern = FcNameParse((const FcChar8 *)wanted);
    if (!pattern) return NULL;
    FcConfigSubstitute(NULL, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcPattern *match = FcFontMatch(NULL, pattern, &result);
    FcChar8 *file = NULL;
    int index = 0;
    TTF_Font *font = NULL;
    if (match && FcPatternGetString(match, FC_FILE, 0, &file) == FcResultMatch) {
        FcPatternGetInteger(match, FC_INDEX, 0, &index);
        font = TTF_OpenFontIndex((const char *)file, MEASURING_SIZE, index);
    }
    if (match) FcPatternDestroy(match);
    FcPatternDestroy(pattern);
    return font;
}

static void measure(struct fonts *fonts, enum face face)
{
    TTF_Font *font = fonts->faces[face];
    float line = (float)TTF_FontHeight(font);
    TTF_SetFontHinting(font, TTF_HINTING_LIGHT);
    fonts->line_heights[face] = line / MEASURING_SIZE;
    for (uint32_t character = ' '; character <= METRIC_CHARACTERS; character++) {
        int advance = 0;
        TTF_GlyphMetrics32(font, character < METRIC_CHARACTERS ? character : 'M', NULL, NULL, NULL,
                           NULL, &advance);
        fonts->metrics[face].advances[character] = (float)advance / line;
    }
}

bool fonts_open(struct fonts *fonts, SDL_Renderer *renderer, struct problem *problem)
{
    static const char *const names[FACE_COUNT] = {
        "DejaVu Sans,sans-serif", "DejaVu Sans,sans-serif:bold", "DejaVu Sans Mono,monospace"};
    if (TTF_Init() != 0)
        return FAIL(problem, VERDICT_ERROR, "cannot draw text: %s", TTF_GetError());
    fonts->renderer = renderer;
    for (enum face face = 0; face < FACE_COUNT; face++) {
        fonts->faces[face] = open_face(names[face]);
        if (!fonts->faces[face]) {
            problem_set(problem, VERDICT_ERROR, "there is no font; install fonts-dejavu-core");
            problem_hint(problem, REASON_NOT_INSTALLED, "fonts-dejavu-core");
            return false;
        }
        measure(fonts, face);
    }
    return true;
}

static void forget_glyphs(struct fonts *fonts)
{
    for (size_t i = 0; i < GLYPH_SLOTS; i++) {
        if (fonts->glyphs[i].texture) SDL_DestroyTexture(fonts->glyphs[i].texture);
        fonts->glyphs[i] = (struct glyph){0};
    }
    fonts->glyph_count = 0;
}

static const struct glyph *find_glyph(struct fonts *fonts, enum face face, int size,
                                      uint32_t character)
{
    uint64_t key = (uint64_t)character << 32 | (uint64_t)size << 8 | face;
    if (fonts->glyph_count > GLYPH_SLOTS * 3 / 4) forget_glyphs(fonts);
    size_t at = random_stream(0, key) % GLYPH_SLOTS;
    while (fonts->glyphs[at].key != 0 && fonts->glyphs[at].key != key) at = (at + 1) % GLYPH_SLOTS;
    struct glyph *glyph = &fonts->glyphs[at];
    if (glyph->key == key) return glyph;

    TTF_SetFontSize(fonts->faces[face], size);
    SDL_Surface *surface =
        TTF_RenderGlyph32_Blended(fonts->faces[face], character, (SDL_Color){255, 255, 255, 255});
    *glyph = (struct glyph){.key = key};
    fonts->glyph_count++;
    if (!surface) return glyph;
    *glyph = (struct glyph){key, SDL_CreateTextureFromSurface(fonts->renderer, surface), surface->w,
                            surface->h};
    SDL_FreeSurface(surface);
    return glyph;
}

void tint_texture(SDL_Texture *texture, uint32_t color, SDL_BlendMode blend)
{
    SDL_SetTextureColorMod(texture, (Uint8)(color >> 24), (Uint8)(color >> 16),
                           (Uint8)(color >> 8));
    SDL_SetTextureAlphaMod(texture, (Uint8)color);
    SDL_SetTextureBlendMode(texture, blend);
}

void fonts_draw(struct fonts *fonts, const struct lettering *lettering, float x, float y,
                float right, const char *text)
{
    if (lettering->height < 2 || lettering->height > TALLEST_LINE) return;
    float exact = lettering->height / fonts->line_heights[lettering->face];
    float size = fminf(roundf(exact), LARGEST_GLYPH_SIZE);
    float stretch = exact > LARGEST_GLYPH_SIZE ? exact / size : 1;
    while (*text && x < right) {
        uint32_t character = display_take_character(&text);
        const struct glyph *glyph = find_glyph(fonts, lettering->face, (int)size, character);
        SDL_FRect place = {roundf(x), roundf(y), (float)glyph->width * stretch,
                           (float)glyph->height * stretch};
        x += metrics_advance(&fonts->metrics[lettering->face], character) * lettering->height;
        if (!glyph->texture || character == ' ' || place.x + place.w < 0) continue;
        tint_texture(glyph->texture, lettering->color, lettering->blend);
        SDL_RenderCopyF(fonts->renderer, glyph->texture, NULL, &place);
    }
}

void fonts_close(struct fonts *fonts)
{
    if (!fonts->renderer) return;
    forget_glyphs(fonts);
    for (enum face face = 0; face < FACE_COUNT; face++)
        if (fonts->faces[face]) TTF_CloseFont(fonts->faces[face]);
    TTF_Quit();
    FcFini();
}
