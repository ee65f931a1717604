#include "embed/guard.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"

enum { FIELDS_NAMED = 3 };

struct changes {
    char *text;
    uint64_t count;
    uint64_t hash; /* of the patterns of those that are named */
};

static void name_change(void *context, const struct difference *difference)
{
    struct changes *changes = context;
    char pattern[PATH_SIZE];
    if (changes->count++ >= FIELDS_NAMED) return;
    difference_pattern(difference->path, pattern);
    changes->hash = hash_bytes_seeded(pattern, strlen(pattern), changes->hash);
    text_append(changes->text, MESSAGE_SIZE, "%s %s from %s to %s", changes->count == 1 ? ":" : ",",
                difference->path, difference->values[0].text, difference->values[1].text);
}

static void name_changes(const struct imager *imager, const struct buffer *before,
                         struct changes *changes)
{
    struct layout layouts[2];
    struct problem ignored;
    if (!image_layout(imager->header, before->data, before->size, &layouts[0], &ignored)) return;
    if (image_layout(imager->header, imager->image, imager->size, &layouts[1], &ignored)) {
        diff_views((struct view){&layouts[0], before->data},
                   (struct view){&layouts[1], imager->image}, false, name_change, changes);
        layout_free(&layouts[1]);
    }
    layout_free(&layouts[0]);
}

bool guard_tell(struct guard *guard, const struct imager *imager, const struct slot *before,
                bool is_rollback, char text[MESSAGE_SIZE])
{
    if (guard->count == MOST_GUARD_NOTES) return false;
    struct changes changes = {.text = text};
    *text = '\0';
    if (is_rollback)
        text_append(text, MESSAGE_SIZE, "a rollback did not restore the state of tick %" PRIu64,
                    before->tick);
    else
        text_append(text, MESSAGE_SIZE, "the state changed between ticks %" PRIu64 " and %" PRIu64,
                    before->tick, before->tick + 1);
    name_changes(imager, &before->image, &changes);
    if (changes.count > FIELDS_NAMED)
        text_append(text, MESSAGE_SIZE, ", and %" PRIu64 " more", changes.count - FIELDS_NAMED);
    text_repair(text);
    for (uint32_t i = 0; i < guard->count; i++)
        if (guard->told[i] == changes.hash) return false;
    guard->told[guard->count++] = changes.hash;
    return true;
}
