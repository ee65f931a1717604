#include "state/stencil.h"

#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/compiler.h"
#include "base/hash.h"
#include "state/value.h"

enum { STRETCH_SIZE = 512, STRETCH_WORDS = STRETCH_SIZE / 4, LARGEST_STRUCT = 4 << 20 };
enum { CACHE_LINE = 64, PAINTED_SIZE = 8 * STRETCH_SIZE };

#define FLOAT_INFINITY 0x7f800000
#define FLOAT_NAN 0x7fc00000
#define DOUBLE_EXPONENT 0x7ff00000u

/* For each word: the bits that are kept, those of a float but its sign, and a double's exponent. */
struct pattern {
    uint32_t kept[STRETCH_WORDS], floats[STRETCH_WORDS], doubles[STRETCH_WORDS];
    bool has_doubles, is_plain;
    uint8_t unused[CACHE_LINE - 2];
};

static bool mark_floats(const struct flat *flat, struct pattern *patterns)
{
    const struct flat_run *runs = BUFFER_ITEMS(flat->floats, struct flat_run);
    for (size_t r = 0; r < BUFFER_COUNT(flat->floats, struct flat_run); r++) {
        for (size_t i = 0; i < runs[r].count; i++) {
            size_t end = runs[r].offset + i * runs[r].stride + runs[r].size;
            if ((runs[r].size != 4 && runs[r].size != 8) || end % runs[r].size != 0) return false;
            struct pattern *pattern = &patterns[(end - 4) / STRETCH_SIZE];
            size_t top = (end - 4) % STRETCH_SIZE / 4;
            if (runs[r].size == 4) pattern->floats[top] = INT32_MAX;
            if (runs[r].size == 8) pattern->doubles[top] = DOUBLE_EXPONENT;
            pattern->has_doubles |= runs[r].size == 8;
        }
    }
    return true;
}

static bool changes_nothing(const struct pattern *pattern)
{
    for (size_t i = 0; i < STRETCH_WORDS; i++)
        if (pattern->kept[i] != UINT32_MAX || pattern->floats[i] || pattern->doubles[i])
            return false;
    return true;
}

/* A vector that lies across two cache lines takes twice as long. */
static uint8_t *at_line_start(uint8_t *room)
{
    return room + (0 - (uintptr_t)room) % CACHE_LINE;
}

static void pick_pattern(struct stencil *stencil, const struct pattern *pattern,
                         struct buffer *hashes)
{
    const struct pattern *known = BUFFER_ITEMS(stencil->patterns, struct pattern);
    uint64_t hash = hash_bytes(pattern, sizeof *pattern);
    uint32_t count = (uint32_t)BUFFER_COUNT(*hashes, uint64_t);
    uint32_t pick = 0;
    while (pick < count && (BUFFER_ITEMS(*hashes, uint64_t)[pick] != hash ||
                            memcmp(&known[pick], pattern, sizeof *pattern) != 0))
        pick++;
    if (pick < count || (buffer_append(&stencil->patterns, pattern, sizeof *pattern) &&
                         buffer_append(hashes, &hash, sizeof hash)))
        buffer_append(&stencil->picks, &pick, sizeof pick);
}

static const struct pattern *pattern_at(const struct stencil *stencil, size_t offset)
{
    return stencil->first + BUFFER_ITEMS(stencil->picks, uint32_t)[offset / STRETCH_SIZE];
}

/* Plain stretches are hashed where they lie, and others are painted into what stays in the cache.
 */
static void list_piece_ends(struct stencil *stencil, uint32_t size)
{
    for (uint32_t at = 0, end = 0; at < size; at = end) {
        bool is_plain = pattern_at(stencil, at)->is_plain;
        do end += STRETCH_SIZE;
        while (end < size &&
               (is_plain ? pattern_at(stencil, end)->is_plain : end - at < PAINTED_SIZE));
        if (end > size) end = size;
        buffer_append(&stencil->piece_ends, &end, sizeof end);
    }
}

/* It leaves none for floats of odd sizes, places or byte order, nor if memory runs out. */
static void cut_stencil(struct stencil *stencil, const struct flat *flat)
{
    size_t count = ((size_t)flat->size + STRETCH_SIZE - 1) / STRETCH_SIZE;
    stencil->is_tried = true;
    if (flat->big_endian || host_is_big_endian() || flat->size > LARGEST_STRUCT) return;
    struct buffer hashes = {0};
    struct pattern *patterns = calloc(count + 1, sizeof *patterns);
    bool is_plain_enough = patterns && mark_floats(flat, patterns);
    for (size_t at = 0; is_plain_enough && !hashes.failed && at < flat->size; at += STRETCH_SIZE) {
        struct pattern *pattern = &patterns[at / STRETCH_SIZE];
        size_t size = flat->size - at < STRETCH_SIZE ? flat->size - at : STRETCH_SIZE;
        if (flat->mask)
            memcpy(pattern->kept, flat->mask + at, size);
        else
            memset(pattern->kept, 0xff, size);
        pattern->is_plain = changes_nothing(pattern);
        pick_pattern(stencil, pattern, &hashes);
    }
    if (count > 0 && BUFFER_COUNT(stencil->picks, uint32_t) == count &&
        buffer_reserve(&stencil->patterns, CACHE_LINE) && (stencil->hasher = hasher_new()) != NULL)
        stencil->first = memmove(at_line_start(stencil->patterns.data), stencil->patterns.data,
                                 stencil->patterns.size);
    if (stencil->first) list_piece_ends(stencil, flat->size);
    buffer_free(&hashes);
    free(patterns);
}

static void unify_doubles(const struct pattern *pattern, uint8_t *stretch)
{
    for (size_t top = 0; top < STRETCH_WORDS; top++)
        if (pattern->doubles[top]) floats_unify_nans(false, 8, stretch + 4 * top - 4, 1, 8);
}

/* Loops of a fixed count become vector code even at -O2. */
static ALWAYS_INLINE void paint_stretch(const struct pattern *UNALIASED pattern,
                                        const uint8_t *UNALIASED from, uint8_t *UNALIASED to)
{
    uint32_t carries = 0;
    UNROLLED
    for (size_t i = 0; i < STRETCH_WORDS; i++) {
        uint32_t word;
        memcpy(&word, from + 4 * i, 4);
        word &= pattern->kept[i];
        word = (int32_t)(word & pattern->floats[i]) > FLOAT_INFINITY ? FLOAT_NAN : word;
        memcpy(to + 4 * i, &word, 4);
    }
    if (!pattern->has_doubles) return;
    for (size_t i = 0; i < STRETCH_WORDS; i++) {
        uint32_t word;
        memcpy(&word, to + 4 * i, 4);
        carries |= (word & pattern->doubles[i]) + 0x00100000;
    }
    if (carries >> 31) unify_doubles(pattern, to);
}

/* Paints `size` bytes that lie at `offset` in the struct. `to` may be `from`. */
static ALWAYS_INLINE void paint(const struct stencil *stencil, size_t offset, const uint8_t *from,
                                uint8_t *to, size_t size)
{
    for (size_t at = 0; at < size; at += STRETCH_SIZE) {
        const struct pattern *pattern = pattern_at(stencil, offset + at);
        size_t part = size - at < STRETCH_SIZE ? size - at : STRETCH_SIZE;
        if (part == STRETCH_SIZE && from != to) {
            paint_stretch(pattern, from + at, to + at);
            continue;
        }
        uint8_t in[STRETCH_SIZE];
        uint8_t out[STRETCH_SIZE];
        memset(in + part, 0, STRETCH_SIZE - part);
        paint_stretch(pattern, memcpy(in, from + at, part), out);
        memcpy(to + at, out, part);
    }
}

#ifdef SIMCTL_X86_DISPATCH
__attribute__((target("avx2"))) static void paint_wide(const struct stencil *stencil, size_t offset,
                                                       const uint8_t *from, uint8_t *to,
                                                       size_t size)
{
    paint(stencil, offset, from, to, size);
}
#endif

static void paint_fastest(const struct stencil *stencil, size_t offset, const uint8_t *from,
                          uint8_t *to, size_t size)
{
#ifdef SIMCTL_X86_DISPATCH
    if (__builtin_cpu_supports("avx2")) {
        paint_wide(stencil, offset, from, to, size);
        return;
    }
#endif
    paint(stencil, offset, from, to, size);
}

/* Cutting one costs as much as many images, and a dump wants only the first. */
static bool cut_when_due(struct stencil *stencil, const struct flat *flat)
{
    if (stencil->has_imaged && !stencil->is_tried) cut_stencil(stencil, flat);
    stencil->has_imaged = true;
    return stencil->first != NULL;
}

void stencil_image(struct stencil *stencil, const struct flat *flat, const uint8_t *portable,
                   uint8_t *image)
{
    if (!stencil->first && !cut_when_due(stencil, flat)) {
        flat_image(flat, portable, image);
        return;
    }
    paint_fastest(stencil, 0, portable, image, flat->size);
    flat_clear_optionals(flat, image);
}

bool stencil_matches(struct stencil *stencil, const struct flat *flat, const uint8_t *state,
                     uint64_t hash)
{
    uint8_t room[PAINTED_SIZE + CACHE_LINE];
    uint8_t *piece = at_line_start(room);
    if (!stencil->is_tried) cut_stencil(stencil, flat);
    if (!stencil->first || stencil->piece_ends.failed) return false;
    hasher_begin(stencil->hasher);
    const uint32_t *ends = BUFFER_ITEMS(stencil->piece_ends, uint32_t);
    for (size_t at = 0; at < flat->size; at = *ends++) {
        bool is_plain = pattern_at(stencil, at)->is_plain;
        if (!is_plain) paint_fastest(stencil, at, state + at, piece, *ends - at);
        hasher_add(stencil->hasher, is_plain ? state + at : piece, *ends - at);
    }
    return hasher_end(stencil->hasher) == hash;
}

void stencil_free(struct stencil *stencil)
{
    buffer_free(&stencil->patterns);
    buffer_free(&stencil->picks);
    buffer_free(&stencil->piece_ends);
    hasher_free(stencil->hasher);
    memset(stencil, 0, sizeof *stencil);
}
