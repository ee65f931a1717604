/* Proves that a described state has a given hash, without making its image.
 *
 * A game that reports each path once, and in the image's own order, gives the image from front to
 * back. So its values are hashed where they lie. Bytes that hash like an image are that image, so
 * a wrong order or a stray NaN can only make this fail. It is then rested for a while, since each
 * failure costs a second call of `describe`.
 */
#ifndef STATE_DESCRIBED_SHORTCUT_H
#define STATE_DESCRIBED_SHORTCUT_H

#include <simctl/sim.h>

#include "state/digest.h"

/* Zeroed is ready. */
struct described_shortcut {
    simctl_visitor visitor; /* first, so that the game's pointer to it is ours */
    struct digest_stream digest;
    uint32_t depth, rest_ticks;
    bool has_failed;
};

/* Returns the visitor for the game, or NULL if it is not worth a try. `last_size` is that of the
 * state before, which must have been reported in order. */
simctl_visitor *described_shortcut_begin(struct described_shortcut *shortcut, size_t last_size);

/* False proves nothing. After true, `digest.size` is the image's size. */
bool described_shortcut_matches(struct described_shortcut *shortcut, uint64_t hash);

void described_shortcut_free(struct described_shortcut *shortcut);

#endif
