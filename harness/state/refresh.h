/* Keeps a large struct's image and hash up to date, at the cost of the parts that were written. */
#ifndef STATE_REFRESH_H
#define STATE_REFRESH_H

#include "state/flat.h"

/* Set the members that come first, and zero the rest. */
struct refresh {
    const uint8_t *state;
    size_t size;
    const struct flat *flat; /* NULL if the struct is its own image */
    uint8_t *image;          /* with `flat`: the image, as it last was */
    bool *outside;           /* with `flat`: as for flat_detach_marking */
    struct buffer *blocks;   /* as image_digest left them for that image */

    bool points_outside; /* `outside` has been marked */
    size_t audit_offset;
    struct buffer part;
};

/* Is that less work than to make and hash the whole image? */
bool refresh_is_worth_it(const struct refresh *refresh, const struct byte_range *ranges,
                         size_t count);

/* The ranges must cover all that may have been written. Check refresh->part.failed. */
void refresh_ranges(struct refresh *refresh, const struct byte_range *ranges, size_t count);

/* Looks at the next part of the struct, so that AUDIT_TICKS calls see all of it. Returns false if
 * that has changed unannounced. */
enum { AUDIT_TICKS = 256 };
bool refresh_audit(struct refresh *refresh);

void refresh_free(struct refresh *refresh);

#endif
