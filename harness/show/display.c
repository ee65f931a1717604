#include "show/display.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* These are all false for a NaN. */
static bool is_between(float value, float low, float high)
{
    return value >= low && value <= high;
}

static bool is_in_view(float x, float y, const struct lens *lens)
{
    const float slack = DISPLAY_MARGIN + 1;
    return is_between(x, -slack, lens->width + slack) &&
           is_between(y, -slack, lens->height + slack);
}

static bool is_in_reach(struct box box)
{
    return fabsf(box.x) <= DISPLAY_REACH && fabsf(box.y) <= DISPLAY_REACH &&
           is_between(box.width, 0, DISPLAY_REACH) && is_between(box.height, 0, DISPLAY_REACH);
}

static bool triangles_are_sound(const struct display_item *item, const struct lens *lens)
{
    const simctl_vertex *vertices = display_payload(item);
    for (size_t i = 0; i < item->size / sizeof *vertices; i++)
        if (!is_in_view(vertices[i].x, vertices[i].y, lens)) return false;
    return item->size % (3 * sizeof *vertices) == 0;
}

static bool sound_is_sound(const struct display_item *item)
{
    const simctl_sound *sound = display_payload(item);
    return item->size >= sizeof *sound &&
           item->size - sizeof *sound == (uint64_t)sound->sample_count * sizeof(int16_t) &&
           is_between(sound->volume, 0, 1) && is_between(sound->pan, -1, 1) &&
           is_between(sound->start_hz, 0, MAX_SAMPLE_RATE_HZ) &&
           is_between(sound->end_hz, 0, MAX_SAMPLE_RATE_HZ) &&
           is_between(sound->duration_s, 0, MAX_SOUND_SECONDS) && sound->sample_rate_hz > 0 &&
           sound->sample_rate_hz <= MAX_SAMPLE_RATE_HZ;
}

static bool item_is_sound(const struct display_item *item, const struct lens *lens)
{
    const struct box box = item->box;
    const char *text = display_payload(item);
    if (item->blend > SIMCTL_BLEND_MULTIPLY || !is_in_reach(box)) return false;
    switch (item->kind) {
    case DISPLAY_RECT:
        return is_in_view(box.x, box.y, lens) &&
               is_in_view(box.x + box.width, box.y + box.height, lens);
    case DISPLAY_TRIANGLES: return triangles_are_sound(item, lens);
    case DISPLAY_GLOW: return true;
    case DISPLAY_TEXT:
        return item->size > 0 && item->size <= DISPLAY_MAX_TEXT && text[item->size - 1] == '\0';
    case DISPLAY_PIXELS:
        return item->size > 0 && item->columns <= DISPLAY_MAX_SIDE &&
               item->rows <= DISPLAY_MAX_SIDE &&
               item->size == item->columns * item->rows * sizeof(uint32_t);
    case DISPLAY_SOUND: return sound_is_sound(item);
    default: return false;
    }
}

bool display_is_sound(const struct buffer *list, const struct lens *lens)
{
    for (size_t at = 0; at < list->size;) {
        const struct display_item *item = (const void *)(list->data + at);
        size_t left = list->size - at;
        if (left < sizeof *item || item->size > left || display_item_span(item->size) > left ||
            !item_is_sound(item, lens))
            return false;
        at += display_item_span(item->size);
    }
    return true;
}

const struct display_item *display_next(const struct buffer *list, const struct display_item *item)
{
    size_t at = 0;
    if (item) at = (size_t)((const uint8_t *)item - list->data) + display_item_span(item->size);
    return at < list->size ? (const void *)(list->data + at) : NULL;
}

uint32_t display_take_character(const char **text)
{
    enum { REPLACEMENT = 0xfffd };
    const uint8_t *bytes = (const uint8_t *)*text;
    size_t size = text_character_size(*text, strnlen(*text, 4));
    *text += size ? size : 1;
    if (size == 0) return REPLACEMENT;
    uint32_t character = size == 1 ? bytes[0] : bytes[0] & (0x7fu >> size);
    for (size_t i = 1; i < size; i++) character = character << 6 | (bytes[i] & 0x3fu);
    return character < ' ' || (character >= 0x7f && character < 0xa0) ? REPLACEMENT : character;
}
