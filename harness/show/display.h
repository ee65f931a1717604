/* A display list: what one call of `draw` painted, in screen units, ready for any renderer. A child
 * writes it and the game could reach it, so it is proved sound before anything walks it. */
#ifndef SHOW_DISPLAY_H
#define SHOW_DISPLAY_H

#include <simctl/canvas.h>

#include "base/buffer.h"

enum {
    DISPLAY_MARGIN = 8,      /* triangles and rectangles reach no further outside the view */
    DISPLAY_REACH = 1 << 22, /* nor anything else further than this from its corner */
    DISPLAY_MAX_SIDE = 8192, /* of a picture, in pixels */
    DISPLAY_MAX_TEXT = 1024, /* bytes */
    MAX_SOUND_SECONDS = 2,
    MAX_SAMPLE_RATE_HZ = 384000
};

enum display_kind {
    DISPLAY_RECT,
    DISPLAY_TRIANGLES, /* payload: simctl_vertex, in threes */
    DISPLAY_GLOW,
    DISPLAY_TEXT,   /* payload: UTF-8, with a NUL */
    DISPLAY_PIXELS, /* payload: columns by rows of 0xRRGGBBAA */
    DISPLAY_SOUND,  /* payload: a simctl_sound with no pointer, then its samples */
};

struct box {
    float x, y, width, height;
};

/* Its payload follows it, and the next item is at the next multiple of 8 bytes. */
struct display_item {
    uint8_t kind, blend, smooth, unused;
    uint32_t size; /* of the payload */
    uint32_t color;
    uint32_t columns, rows;
    uint32_t reserved;
    struct box box;
};

/* One look at a game: whose, how large, and with the user's pan and zoom. */
struct lens {
    int32_t seat;
    float width, height, pixel_scale;
    float zoom;
    simctl_point pan; /* in screen units at a zoom of 1 */
};

/* From a camera's units to the screen's: times scale, plus offset. */
struct mapping {
    float scale;
    simctl_point offset;
};

enum { METRIC_CHARACTERS = 256 };

/* How wide each character of the canvas's font is, at a height of 1. The last is for all others. */
struct metrics {
    float advances[METRIC_CHARACTERS + 1];
};

static inline float metrics_advance(const struct metrics *metrics, uint32_t character)
{
    return metrics->advances[character < METRIC_CHARACTERS ? character : METRIC_CHARACTERS];
}

static inline size_t display_item_span(size_t payload_size)
{
    return sizeof(struct display_item) + (payload_size + 7) / 8 * 8;
}

static inline const void *display_payload(const struct display_item *item)
{
    return item + 1;
}

bool display_is_sound(const struct buffer *list, const struct lens *lens);

/* For a list that is sound: the item after this one, or the first for NULL, or NULL at the end. */
const struct display_item *display_next(const struct buffer *list, const struct display_item *item);

/* Takes a character off a text that is not empty. A bad byte or a control character is U+FFFD. */
uint32_t display_take_character(const char **text);

#endif
