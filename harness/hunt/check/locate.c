/* From the name of a field to its place in memory. */
#include <stdlib.h>

#include "base/text.h"
#include "hunt/bisect/homes.h"
#include "hunt/check/play.h"

struct store_range locate_field(struct actor *actor, const char *path)
{
    struct differences *fields = calloc(1, sizeof *fields);
    struct homes *homes = calloc(1, sizeof *homes);
    struct store_range range = {0};
    if (fields && homes) {
        fields->total = fields->count = 1;
        text_copy(fields->items[0].path, sizeof fields->items[0].path, path);
        if (homes_locate(homes, MOMENT_AFTER, fields, &actor->instance) && homes->count > 0) {
            const struct home *home = &homes->items[0];
            range =
                (struct store_range){home->at[MOMENT_AFTER].address, home->at[MOMENT_AFTER].size,
                                     home->field.bit_offset, home->field.bit_size};
        }
    }
    free(fields);
    free(homes);
    return range;
}
