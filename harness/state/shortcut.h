/* Proves that a live struct has a given hash, without making its image.
 *
 * Bytes that hash like an image are that image. So the struct is first hashed as it is, which holds
 * while its padding is clean, and then with only the stretches that need it masked. Neither looks
 * for NaNs. A way that fails is rested for a while, so that no tick is often hashed twice.
 */
#ifndef STATE_SHORTCUT_H
#define STATE_SHORTCUT_H

#include "state/flat.h"

/* Zeroed is ready. It serves one struct, at one address. */
struct shortcut {
    uint32_t plain_rest_ticks, masked_rest_ticks;
    struct buffer pieces; /* of struct hash_piece: in the struct, or in `masked` */
    struct buffer masked;
};

/* False proves nothing: only the image's own hash can show a difference. */
bool shortcut_matches(struct shortcut *shortcut, const struct flat *flat, const uint8_t *state,
                      uint64_t hash);

void shortcut_free(struct shortcut *shortcut);

#endif
