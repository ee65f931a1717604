#include "state/shortcut.h"

#include "base/hash.h"
#include "state/digest.h"

/* A shorter stretch would cost more as a piece of its own than it does to mask. */
enum { STRETCH_SIZE = 1024, REST_TICKS = 256 };

static bool is_kept_whole(const uint8_t *mask, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (mask[i] != 0xff) return false;
    return true;
}

static bool find_pieces(struct shortcut *shortcut, const struct flat *flat, const uint8_t *state)
{
    struct hash_piece *last = NULL;
    bool last_whole = false;
    if (!buffer_extend(&shortcut->masked, flat->size)) return false;
    for (size_t at = 0; at < flat->size; at += STRETCH_SIZE) {
        size_t size = flat->size - at < STRETCH_SIZE ? flat->size - at : STRETCH_SIZE;
        bool whole = is_kept_whole(flat->mask + at, size);
        if (!last || whole != last_whole) {
            if (!(last = buffer_extend(&shortcut->pieces, sizeof *last))) return false;
            *last = (struct hash_piece){(whole ? state : shortcut->masked.data) + at, 0};
        }
        last->size += size;
        last_whole = whole;
    }
    return true;
}

static bool masked_matches(struct shortcut *shortcut, const struct flat *flat, const uint8_t *state,
                           uint64_t hash)
{
    if (shortcut->pieces.failed || (!shortcut->masked.data && !find_pieces(shortcut, flat, state)))
        return false;
    const struct hash_piece *pieces = BUFFER_ITEMS(shortcut->pieces, struct hash_piece);
    size_t count = BUFFER_COUNT(shortcut->pieces, struct hash_piece);
    for (size_t i = 0, at = 0; i < count; at += pieces[i++].size)
        if (pieces[i].data != state + at)
            flat_mask(flat, state, shortcut->masked.data, at, pieces[i].size);
    return hash_pieces(pieces, count) == hash;
}

static bool is_rested(uint32_t *rest_ticks)
{
    if (*rest_ticks == 0) return true;
    --*rest_ticks;
    return false;
}

bool shortcut_matches(struct shortcut *shortcut, const struct flat *flat, const uint8_t *state,
                      uint64_t hash)
{
    /* A pointer could by chance hold the number that stands for another in the image. */
    if (flat->pointers.size > 0 || flat->size > LARGE_IMAGE_SIZE) return false;
    if (is_rested(&shortcut->plain_rest_ticks)) {
        if (hash_bytes(state, flat->size) == hash) return true;
        shortcut->plain_rest_ticks = REST_TICKS;
    }
    if (flat->mask && is_rested(&shortcut->masked_rest_ticks)) {
        if (masked_matches(shortcut, flat, state, hash)) return true;
        shortcut->masked_rest_ticks = REST_TICKS;
    }
    return false;
}

void shortcut_free(struct shortcut *shortcut)
{
    buffer_free(&shortcut->pieces);
    buffer_free(&shortcut->masked);
}
