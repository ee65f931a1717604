/* The parts that the viewer's own panels are made of. They are drawn anew in each frame, and answer
 * for the pointer as they are. */
#ifndef VIEWER_WIDGETS_H
#define VIEWER_WIDGETS_H

#include "cli/viewer/window.h"
#include "show/booth.h"

#define COLOR_BACK 0x0f1218ffu
#define COLOR_PANEL 0x171b23ffu
#define COLOR_RAISED 0x232936ffu
#define COLOR_RULE 0x2c3342ffu
#define COLOR_TEXT 0xd9dfeaffu
#define COLOR_DIM 0x8490a6ffu
#define COLOR_ACCENT 0x5aa9ffffu
#define COLOR_OTHER 0xc58cffffu /* the second side */
#define COLOR_GOOD 0x4fc98affu
#define COLOR_CHANGED 0xf2c14effu
#define COLOR_BAD 0xff6b6bffu

#define WITH_ALPHA(color, alpha) (((color)&0xffffff00u) | (alpha))

enum { LINE_HEIGHT = 15, ROW_HEIGHT = 19, PADDING = 10 };

struct pen {
    enum face face;
    uint32_t color;
    uint32_t align; /* SIMCTL_ALIGN_... */
};

/* These cut a strip off one side of a box, and return it. */
struct box cut_left(struct box *box, float width);
struct box cut_right(struct box *box, float width);
struct box cut_top(struct box *box, float height);
struct box cut_bottom(struct box *box, float height);

struct box inset(struct box box, float x, float y);
bool box_holds(struct box box, simctl_point point);

void ui_fill(struct window *window, struct box box, uint32_t color);

/* A triangle that points along (x, y). */
void ui_arrow(struct window *window, simctl_point middle, float x, float y, uint32_t color);

float ui_width(const struct window *window, enum face face, const char *text);

/* One line in the middle of the box's height, cut short to fit. Returns its width. */
float ui_text(struct window *window, struct box box, struct pen pen, const char *format, ...)
    PRINTF_LIKE(4);

bool ui_is_clicked(const struct window *window, struct box box);

/* `label` may be empty, for the caller to draw on. Returns whether it was clicked. */
bool ui_button(struct window *window, struct box box, const char *label);

/* A message of as many lines as it takes, at the foot of a box, which loses that much. */
void ui_banner(struct window *window, struct box *box, uint32_t color, const char *text);

/* Over the whole window. Each line of `keys` is a key, a tab, and what it does. */
void ui_help(struct window *window, const char *title, const char *keys);

/* One lens of a picture, or the reason that there is none. */
void ui_picture(struct window *window, struct box box, const struct picture *picture,
                uint32_t lens);

/* As 1:02:03.45. */
struct clock_text {
    char text[32];
};

struct clock_text clock_text(uint64_t tick, double tick_rate);

#endif
