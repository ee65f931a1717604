#include "show/sketch.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_SAMPLE_RATE_HZ = 48000 };

static const struct mapping screen_units = {.scale = 1};

static struct sketch *sketch_of(simctl_canvas *canvas)
{
    return (struct sketch *)canvas;
}

void *sketch_add(struct sketch *sketch, struct display_item item)
{
    size_t span = display_item_span(item.size);
    if (span > sketch->capacity - sketch->size) sketch->overflowed = true;
    if (sketch->overflowed) return NULL;
    struct display_item *added = (void *)(sketch->bytes + sketch->size);
    memset((uint8_t *)added + span - 8, 0, 8);
    *added = item;
    sketch->size += span;
    sketch->open_triangles = item.kind == DISPLAY_TRIANGLES ? added : NULL;
    return added + 1;
}

/* Gives an item its box on the screen. Returns false if nothing of it would show. */
static bool place(const struct sketch *sketch, struct display_item *item, struct box box)
{
    simctl_point corner = sketch_map(sketch, box.x, box.y);
    float width = box.width * sketch->mapping.scale;
    float height = box.height * sketch->mapping.scale;
    item->box = (struct box){corner.x, corner.y, width, height};
    item->blend = sketch->blend;
    return width > 0 && width <= DISPLAY_REACH && height > 0 && height <= DISPLAY_REACH &&
           corner.x < sketch->lens.width && corner.x + width > 0 &&
           corner.y < sketch->lens.height && corner.y + height > 0;
}

static void clear(simctl_canvas *canvas, uint32_t color)
{
    struct sketch *sketch = sketch_of(canvas);
    sketch_add(sketch,
               (struct display_item){.kind = DISPLAY_RECT,
                                     .color = color,
                                     .box = {0, 0, sketch->lens.width, sketch->lens.height}});
}

static void camera(simctl_canvas *canvas, float x, float y, float width, float height)
{
    struct sketch *sketch = sketch_of(canvas);
    const struct lens *lens = &sketch->lens;
    float scale = fminf(lens->width / width, lens->height / height) * lens->zoom;
    simctl_point offset = {lens->width / 2 - lens->pan.x * lens->zoom - x * scale,
                           lens->height / 2 - lens->pan.y * lens->zoom - y * scale};
    if (width > 0 && height > 0 && scale > 0 && isfinite(width + height + offset.x + offset.y))
        sketch->mapping = sketch->last_camera = (struct mapping){scale, offset};
}

static void screen(simctl_canvas *canvas)
{
    sketch_of(canvas)->mapping = screen_units;
}

static void visible(simctl_canvas *canvas, simctl_point *top_left, simctl_point *bottom_right)
{
    const struct sketch *sketch = sketch_of(canvas);
    const struct mapping *mapping = &sketch->mapping;
    *top_left =
        (simctl_point){-mapping->offset.x / mapping->scale, -mapping->offset.y / mapping->scale};
    *bottom_right = (simctl_point){top_left->x + sketch->lens.width / mapping->scale,
                                   top_left->y + sketch->lens.height / mapping->scale};
}

static void blend(simctl_canvas *canvas, uint32_t mode)
{
    if (mode <= SIMCTL_BLEND_MULTIPLY) sketch_of(canvas)->blend = (uint8_t)mode;
}

static void glow(simctl_canvas *canvas, float x, float y, float radius, uint32_t color)
{
    struct sketch *sketch = sketch_of(canvas);
    struct display_item item = {.kind = DISPLAY_GLOW, .color = color};
    if (place(sketch, &item, (struct box){x - radius, y - radius, 2 * radius, 2 * radius}))
        sketch_add(sketch, item);
}

static float text_width(simctl_canvas *canvas, float height, const char *text)
{
    float width = 0;
    while (text && *text)
        width += metrics_advance(sketch_of(canvas)->metrics, display_take_character(&text));
    return isfinite(height) && height > 0 ? width * height : 0;
}

static void draw_text(simctl_canvas *canvas, float x, float y, float height, uint32_t align,
                      uint32_t color, const char *text)
{
    struct sketch *sketch = sketch_of(canvas);
    float width = text_width(canvas, height, text);
    x -= align == SIMCTL_ALIGN_RIGHT ? width : align == SIMCTL_ALIGN_CENTER ? width / 2 : 0;
    struct display_item item = {.kind = DISPLAY_TEXT, .color = color};
    if (!text || !place(sketch, &item, (struct box){x, y, width, height})) return;
    item.size = (uint32_t)strnlen(text, DISPLAY_MAX_TEXT - 1) + 1;
    char *copy = sketch_add(sketch, item);
    if (!copy) return;
    memcpy(copy, text, item.size - 1);
    copy[item.size - 1] = '\0';
}

/* Stretches a channel of so many bits to 8, and puts it at its place in a colour. */
static uint32_t channel(uint32_t pixel, uint32_t shift, uint32_t bits, uint32_t to_shift)
{
    uint32_t most = (1u << bits) - 1;
    return (pixel >> shift & most) * 255 / most << to_shift;
}

static void convert_row(uint32_t *out, const uint8_t *row, const simctl_pixels *pixels)
{
    if (pixels->format <= SIMCTL_PIXELS_XRGB8888) memcpy(out, row, pixels->width * sizeof *out);
    if (pixels->format == SIMCTL_PIXELS_RGBA8888) return;
    uint32_t green_bits = pixels->format == SIMCTL_PIXELS_RGB565 ? 6 : 5;
    for (size_t x = 0; x < pixels->width; x++) {
        if (pixels->format == SIMCTL_PIXELS_XRGB8888) {
            out[x] = out[x] << 8 | 0xff;
            continue;
        }
        uint16_t pixel = 0;
        memcpy(&pixel, row + x * sizeof pixel, sizeof pixel);
        out[x] = channel(pixel, 5 + green_bits, 5, 24) | channel(pixel, 5, green_bits, 16) |
                 channel(pixel, 0, 5, 8) | 0xff;
    }
}

static void draw_pixels(simctl_canvas *canvas, float x, float y, float width, float height,
                        const simctl_pixels *pixels)
{
    struct sketch *sketch = sketch_of(canvas);
    if (!pixels || !pixels->data || pixels->format > SIMCTL_PIXELS_XRGB1555) return;
    if (pixels->width > DISPLAY_MAX_SIDE || pixels->height > DISPLAY_MAX_SIDE) {
        sketch->overflowed = true;
        return;
    }
    struct display_item item = {.kind = DISPLAY_PIXELS,
                                .smooth = pixels->smooth,
                                .size = pixels->width * pixels->height * 4,
                                .columns = pixels->width,
                                .rows = pixels->height};
    if (item.size == 0 || !place(sketch, &item, (struct box){x, y, width, height})) return;
    size_t pixel_bytes = pixels->format <= SIMCTL_PIXELS_XRGB8888 ? 4 : 2;
    size_t row_bytes = pixels->row_bytes ? pixels->row_bytes : pixels->width * pixel_bytes;
    uint32_t *out = sketch_add(sketch, item);
    for (size_t row = 0; out && row < item.rows; row++)
        convert_row(out + row * item.columns, (const uint8_t *)pixels->data + row * row_bytes,
                    pixels);
}

static float clamp(float value, float low, float high)
{
    return fminf(fmaxf(value, low), high);
}

static void play_sound(simctl_canvas *canvas, const simctl_sound *given)
{
    if (!given || given->sample_rate_hz > MAX_SAMPLE_RATE_HZ ||
        !isfinite(given->volume + given->pan + given->start_hz + given->end_hz + given->duration_s))
        return;
    simctl_sound sound;
    memset(&sound, 0, sizeof sound);
    sound.tick = given->tick;
    sound.id = given->id;
    sound.wave = given->wave;
    sound.volume = given->volume == 0 ? 1 : clamp(given->volume, 0, 1);
    sound.pan = clamp(given->pan, -1, 1);
    sound.start_hz = clamp(given->start_hz, 0, MAX_SAMPLE_RATE_HZ);
    sound.end_hz = given->end_hz > 0 ? fminf(given->end_hz, MAX_SAMPLE_RATE_HZ) : sound.start_hz;
    sound.duration_s = clamp(given->duration_s, 0, MAX_SOUND_SECONDS);
    sound.sample_rate_hz = given->sample_rate_hz ? given->sample_rate_hz : DEFAULT_SAMPLE_RATE_HZ;
    uint32_t most = sound.sample_rate_hz * MAX_SOUND_SECONDS;
    if (given->samples)
        sound.sample_count = given->sample_count < most ? given->sample_count : most;
    if (given->samples ? sound.sample_count == 0 : sound.duration_s == 0) return;

    size_t sample_bytes = sound.sample_count * sizeof(int16_t);
    struct display_item item = {.kind = DISPLAY_SOUND,
                                .size = (uint32_t)(sizeof sound + sample_bytes)};
    uint8_t *out = sketch_add(sketch_of(canvas), item);
    if (!out) return;
    memcpy(out, &sound, sizeof sound);
    if (given->samples) memcpy(out + sizeof sound, given->samples, sample_bytes);
}

void sketch_start(struct sketch *sketch, const struct lens *lens, const struct metrics *metrics,
                  uint64_t tick, void *bytes, size_t capacity)
{
    *sketch = (struct sketch){.canvas = {.size = sizeof(simctl_canvas),
                                         .seat = lens->seat,
                                         .tick = tick,
                                         .width = lens->width,
                                         .height = lens->height,
                                         .pixel_scale = lens->pixel_scale,
                                         .clear = clear,
                                         .camera = camera,
                                         .screen = screen,
                                         .visible = visible,
                                         .blend = blend,
                                         .glow = glow,
                                         .text = draw_text,
                                         .text_width = text_width,
                                         .pixels = draw_pixels,
                                         .sound = play_sound},
                              .lens = *lens,
                              .metrics = metrics,
                              .mapping = screen_units,
                              .last_camera = screen_units,
                              .bytes = bytes,
                              .capacity = capacity};
    sketch_set_shapes(&sketch->canvas);
}
