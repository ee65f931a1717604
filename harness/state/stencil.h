/* flat_image in one pass of vector code, for a struct that is imaged on every tick.
 *
 * What is to be done to each word is written out for a stretch of the struct at a time. In an array
 * those patterns repeat, so few are kept, and they stay in the cache.
 */
#ifndef STATE_STENCIL_H
#define STATE_STENCIL_H

#include "state/flat.h"

/* Zeroed is ready. It serves one `flat`. */
struct stencil {
    struct buffer patterns;
    const struct pattern *first; /* within those; NULL if there is no stencil */
    struct buffer picks;         /* of uint32_t: each stretch's pattern */
    struct buffer piece_ends;    /* of uint32_t */
    struct hasher *hasher;
    bool has_imaged, is_tried;
};

/* Gives just what flat_image does. */
void stencil_image(struct stencil *stencil, const struct flat *flat, const uint8_t *portable,
                   uint8_t *image);

/* Hashes a small struct with no pointers a piece at a time, which is quicker than making its image.
 * It leaves empty optionals as they are, so false proves nothing. */
bool stencil_matches(struct stencil *stencil, const struct flat *flat, const uint8_t *state,
                     uint64_t hash);

void stencil_free(struct stencil *stencil);

#endif
