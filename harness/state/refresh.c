#include "state/refresh.h"

#include <string.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "state/digest.h"

/* A part's image is made in pieces that stay in the cache. */
enum { PIECE_SIZE = 64 << 10, RUN_COST_SIZE = 64 };

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

static struct byte_range widen(struct byte_range range, size_t margin, size_t size)
{
    return (struct byte_range){range.from - lesser(range.from, margin),
                               range.to + lesser(size - range.to, margin)};
}

/* Returns whether the block's hash has changed. */
static bool hash_block(struct refresh *refresh, size_t block)
{
    const uint8_t *image = refresh->flat ? refresh->image : refresh->state;
    size_t at = block * IMAGE_BLOCK_SIZE;
    uint8_t *slot = refresh->blocks->data + block * sizeof(uint64_t);
    uint64_t before = load_u64(slot);
    uint64_t hash = hash_bytes(image + at, lesser(IMAGE_BLOCK_SIZE, refresh->size - at));
    store_u64(slot, hash);
    return hash != before;
}

/* A written byte can change the image of any field that it is part of. Those fields lie within one
 * reach of the range, and the fields that share bytes with that lie within two. */
static bool refresh_piece(struct refresh *refresh, struct byte_range written)
{
    struct byte_range wanted = widen(written, refresh->flat->reach, refresh->size);
    struct byte_range made = widen(wanted, refresh->flat->reach, refresh->size);
    bool changed = false;
    refresh->part.size = 0;
    uint8_t *part = buffer_extend(&refresh->part, made.to - made.from);
    if (!part) return false;
    if (!flat_image_part(refresh->flat, refresh->state, made, part, refresh->outside))
        refresh->points_outside = true;
    for (size_t at = wanted.from, size = 0; at < wanted.to; at += size) {
        const uint8_t *fresh = part + (at - made.from);
        size = lesser(IMAGE_BLOCK_SIZE - at % IMAGE_BLOCK_SIZE, wanted.to - at);
        if (memcmp(refresh->image + at, fresh, size) == 0) continue;
        memcpy(refresh->image + at, fresh, size);
        hash_block(refresh, at / IMAGE_BLOCK_SIZE);
        changed = true;
    }
    return changed;
}

/* Returns whether the image has changed. */
static bool refresh_range(struct refresh *refresh, struct byte_range range)
{
    bool changed = false;
    if (refresh->flat) {
        for (size_t at = range.from; at < range.to; at += PIECE_SIZE)
            changed |=
                refresh_piece(refresh, (struct byte_range){at, lesser(at + PIECE_SIZE, range.to)});
        return changed;
    }
    for (size_t block = range.from / IMAGE_BLOCK_SIZE; block * IMAGE_BLOCK_SIZE < range.to; block++)
        changed |= hash_block(refresh, block);
    return changed;
}

bool refresh_is_worth_it(const struct refresh *refresh, const struct byte_range *ranges,
                         size_t count)
{
    const struct flat *flat = refresh->flat;
    if (!flat) return true;
    uint64_t runs =
        (flat->floats.size + flat->pointers.size + flat->optionals.size) / sizeof(struct flat_run);
    uint64_t piece_cost = 4 * (uint64_t)flat->reach + runs * RUN_COST_SIZE;
    uint64_t cost = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = ranges[i].to - ranges[i].from;
        cost += size + (size / PIECE_SIZE + 1) * piece_cost;
    }
    return cost < refresh->size;
}

void refresh_ranges(struct refresh *refresh, const struct byte_range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++) refresh_range(refresh, ranges[i]);
}

bool refresh_audit(struct refresh *refresh)
{
    size_t from = refresh->audit_offset;
    size_t size = (refresh->size / IMAGE_BLOCK_SIZE / AUDIT_TICKS + 1) * IMAGE_BLOCK_SIZE;
    struct byte_range range = {from, lesser(from + size, refresh->size)};
    refresh->audit_offset = range.to < refresh->size ? range.to : 0;
    return !refresh_range(refresh, range);
}

void refresh_free(struct refresh *refresh)
{
    buffer_free(&refresh->part);
}
