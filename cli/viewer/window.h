/* Where pictures go: a window, or memory. Places and lengths are in screen units. */
#ifndef VIEWER_WINDOW_H
#define VIEWER_WINDOW_H

#include "cli/command.h"
#include "cli/viewer/fonts.h"

/* Zeroed, it can be closed. */
struct window {
    SDL_Window *handle;   /* NULL in memory */
    SDL_Surface *surface; /* in memory */
    SDL_Renderer *renderer;
    struct fonts fonts;
    SDL_Texture *glow;
    struct buffer scratch;

    float width, height;
    float scale;        /* pixels to a unit */
    float chosen_scale; /* by the user or the display, where the window system has none */
    int oversampling;   /* pixels drawn along each pixel of a PNG */
    char title[256];

    simctl_point pointer;
    bool was_clicked, is_dragging; /* with the left button; a click lasts one frame */
    simctl_point drag_start;
};

/* Takes --size and --scale. With `is_shown`, the lack of a display is an error. */
bool window_open(struct window *window, const struct arguments *arguments, bool is_shown,
                 struct problem *problem);

/* Keeps the size and the pointer up to date. */
void window_note_event(struct window *window, const SDL_Event *event);

/* Returns whether Ctrl-C, a kill or a hang-up has come. Until the first call, those end the
 * process.
 */
bool window_was_interrupted(void);

void window_set_title(struct window *window, const char *title);
void window_toggle_fullscreen(struct window *window);

void window_begin(struct window *window, uint32_t color);
void window_present(struct window *window);

/* What has been drawn since window_begin. */
bool window_save(struct window *window, const char *path, struct problem *problem);

/* Limits drawing to a box, or for NULL to the window. */
void window_clip(struct window *window, const struct box *box);

void window_fill(struct window *window, struct box box, uint32_t color, SDL_BlendMode blend);

/* A display list that is sound, with its corner at the view's. */
void window_show_list(struct window *window, struct box view, const struct buffer *list);

void window_close(struct window *window);

#endif
