#include "cli/viewer/widgets.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"

struct box cut_left(struct box *box, float width)
{
    struct box strip = {box->x, box->y, fminf(width, box->width), box->height};
    box->x += strip.width;
    box->width -= strip.width;
    return strip;
}

struct box cut_right(struct box *box, float width)
{
    width = fminf(width, box->width);
    box->width -= width;
    return (struct box){box->x + box->width, box->y, width, box->height};
}

struct box cut_top(struct box *box, float height)
{
    struct box strip = {box->x, box->y, box->width, fminf(height, box->height)};
    box->y += strip.height;
    box->height -= strip.height;
    return strip;
}

struct box cut_bottom(struct box *box, float height)
{
    height = fminf(height, box->height);
    box->height -= height;
    return (struct box){box->x, box->y + box->height, box->width, height};
}

struct box inset(struct box box, float x, float y)
{
    return (struct box){box.x + x, box.y + y, fmaxf(box.width - 2 * x, 0),
                        fmaxf(box.height - 2 * y, 0)};
}

bool box_holds(struct box box, simctl_point point)
{
    return point.x >= box.x && point.x < box.x + box.width && point.y >= box.y &&
           point.y < box.y + box.height;
}

void ui_fill(struct window *window, struct box box, uint32_t color)
{
    window_fill(window, box, color, SDL_BLENDMODE_BLEND);
}

static void ui_triangle(struct window *window, simctl_point a, simctl_point b, simctl_point c,
                        uint32_t color)
{
    const simctl_point corners[] = {a, b, c};
    SDL_Vertex vertices[3];
    for (int i = 0; i < 3; i++)
        vertices[i] = (SDL_Vertex){
            .position = {corners[i].x * window->scale, corners[i].y * window->scale},
            .color = {(Uint8)(color >> 24), (Uint8)(color >> 16), (Uint8)(color >> 8), 255}};
    SDL_SetRenderDrawBlendMode(window->renderer, SDL_BLENDMODE_NONE);
    SDL_RenderGeometry(window->renderer, NULL, vertices, 3, NULL, 0);
}

void ui_arrow(struct window *window, simctl_point middle, float x, float y, uint32_t color)
{
    simctl_point base = {middle.x - 0.7f * x, middle.y - 0.7f * y};
    ui_triangle(window, (simctl_point){middle.x + x, middle.y + y},
                (simctl_point){base.x - y, base.y + x}, (simctl_point){base.x + y, base.y - x},
                color);
}

/* Returns the bytes of the text that fit in `room`, and sets their width. */
static size_t fit(const struct window *window, enum face face, const char *text, float room,
                  float *width)
{
    const char *end = text;
    *width = 0;
    for (const char *next = text; *next; end = next) {
        float advance =
            metrics_advance(&window->fonts.metrics[face], display_take_character(&next)) *
            LINE_HEIGHT;
        if (*width + advance > room + 0.01f) break;
        *width += advance;
    }
    return (size_t)(end - text);
}

float ui_width(const struct window *window, enum face face, const char *text)
{
    float width = 0;
    fit(window, face, text, INFINITY, &width);
    return width;
}

float ui_text(struct window *window, struct box box, struct pen pen, const char *format, ...)
{
    static const char ellipsis[] = "\u2026";
    char text[MESSAGE_SIZE + sizeof ellipsis];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    float width = 0;
    if (text[fit(window, pen.face, text, box.width, &width)] != '\0') {
        float dots = ui_width(window, pen.face, ellipsis);
        if (dots > box.width) return 0;
        memcpy(text + fit(window, pen.face, text, box.width - dots, &width), ellipsis,
               sizeof ellipsis);
        width += dots;
    }
    float x = box.x + (box.width - width) * (float)pen.align / 2;
    float y = box.y + (box.height - LINE_HEIGHT) / 2;
    const struct lettering lettering = {pen.face, LINE_HEIGHT * window->scale, pen.color,
                                        SDL_BLENDMODE_BLEND};
    fonts_draw(&window->fonts, &lettering, x * window->scale, y * window->scale, INFINITY, text);
    return width;
}

bool ui_is_clicked(const struct window *window, struct box box)
{
    return window->was_clicked && box_holds(box, window->pointer);
}

bool ui_button(struct window *window, struct box box, const char *label)
{
    ui_fill(window, box, box_holds(box, window->pointer) ? COLOR_RULE : COLOR_RAISED);
    ui_text(window, box, (struct pen){FACE_PLAIN, COLOR_TEXT, SIMCTL_ALIGN_CENTER}, "%s", label);
    return ui_is_clicked(window, box);
}

/* The bytes of the next line, which ends after a space where it can. */
static size_t line_length(const struct window *window, const char *text, float room)
{
    float width = 0;
    size_t length = fit(window, FACE_PLAIN, text, room, &width);
    for (size_t end = length; text[length] != '\0' && end > 0; end--)
        if (text[end - 1] == ' ') return end;
    return length > 0 ? length : strlen(text);
}

void ui_banner(struct window *window, struct box *box, uint32_t color, const char *text)
{
    float room = box->width - 4 * PADDING;
    float lines = 0;
    for (const char *at = text; *at; at += line_length(window, at, room)) lines++;
    struct box banner = inset(cut_bottom(box, lines * ROW_HEIGHT + 2 * PADDING), PADDING, 4);
    ui_fill(window, banner, WITH_ALPHA(COLOR_PANEL, 0xf0));
    ui_fill(window, (struct box){banner.x, banner.y, 3, banner.height}, color);
    banner = inset(banner, PADDING, PADDING - 4);
    for (size_t length = 0; *text; text += length) {
        length = line_length(window, text, room);
        ui_text(window, cut_top(&banner, ROW_HEIGHT), (struct pen){.color = COLOR_TEXT}, "%.*s",
                (int)length, text);
    }
}

void ui_help(struct window *window, const char *title, const char *keys)
{
    struct box all = {0, 0, window->width, window->height};
    float lines = 2;
    for (const char *at = keys; *at; at++) lines += *at == '\n';
    float row = fminf(ROW_HEIGHT + 3, (all.height - 4 * PADDING) / lines);
    struct box panel =
        inset(all, fmaxf(all.width - 680, 0) / 2, (all.height - lines * row) / 2 - 2 * PADDING);
    ui_fill(window, all, 0x000000a0);
    ui_fill(window, panel, COLOR_RULE);
    ui_fill(window, inset(panel, 1, 1), COLOR_PANEL);
    panel = inset(panel, 2 * PADDING, 2 * PADDING);
    ui_text(window, cut_top(&panel, row), (struct pen){.face = FACE_BOLD, .color = COLOR_TEXT},
            "%s", title);
    cut_top(&panel, row);
    while (*keys) {
        int key = (int)strcspn(keys, "\t\n");
        int length = (int)strcspn(keys, "\n");
        struct box line = cut_top(&panel, row);
        ui_text(window, cut_left(&line, line.width * 0.33f),
                (struct pen){.face = FACE_MONO, .color = COLOR_ACCENT}, "%.*s", key, keys);
        if (key < length)
            ui_text(window, line, (struct pen){.color = COLOR_TEXT}, "%.*s", length - key - 1,
                    keys + key + 1);
        keys += length + (keys[length] == '\n');
    }
}

void ui_picture(struct window *window, struct box box, const struct picture *picture, uint32_t lens)
{
    window_show_list(window, box, &picture->lists[lens]);
    if (picture->exists && !picture->caption.has_draw)
        ui_text(window, box, (struct pen){FACE_PLAIN, COLOR_DIM, SIMCTL_ALIGN_CENTER},
                "This game has no draw hook");
}

struct clock_text clock_text(uint64_t tick, double tick_rate)
{
    struct clock_text result = {""};
    double hundredths = floor((double)tick * 100 / tick_rate);
    double minutes = floor(hundredths / 6000);
    if (minutes >= 60) text_append(result.text, sizeof result.text, "%.0f:", floor(minutes / 60));
    text_append(result.text, sizeof result.text, "%0*.0f:%05.2f", minutes >= 60 ? 2 : 1,
                fmod(minutes, 60), fmod(hundredths, 6000) / 100);
    return result;
}
