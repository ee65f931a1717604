#include "state/flat.h"

#include <string.h>

#include "state/value.h"

bool flat_is_plain(const struct flat *flat)
{
    return !flat->mask && flat->floats.size == 0 && flat->pointers.size == 0 &&
           flat->optionals.size == 0;
}

static struct byte_range whole(const struct flat *flat)
{
    return (struct byte_range){0, flat->size};
}

/* Those of a run's items, of `size` bytes each, that lie inside a range. Its offset is from there.
 */
static struct flat_run run_within(struct flat_run run, size_t size, struct byte_range range)
{
    size_t first = 0;
    size_t end = run.offset + size <= range.to ? run.count : 0;
    if (end > 1 && run.offset + (end - 1) * run.stride + size > range.to)
        end = (range.to - size - run.offset) / run.stride + 1;
    if (run.offset < range.from)
        first = end > 1 ? (range.from - run.offset + run.stride - 1) / run.stride : end;
    run.count = first < end ? (uint32_t)(end - first) : 0;
    run.offset = first < end ? (uint32_t)(run.offset + first * run.stride - range.from) : 0;
    return run;
}

/* In these, `bytes` holds only the range. */
static void clear_empty_optionals(const struct flat *flat, struct byte_range range, uint8_t *bytes)
{
    const struct flat_run *runs = BUFFER_ITEMS(flat->optionals, struct flat_run);
    for (size_t r = 0; r < BUFFER_COUNT(flat->optionals, struct flat_run); r++) {
        struct flat_run run = run_within(runs[r], runs[r].size + 1, range);
        for (uint32_t i = 0; i < run.count; i++) {
            uint8_t *value = bytes + run.offset + i * run.stride;
            if (!value[run.size]) memset(value, 0, run.size);
        }
    }
}

static void unify_nans(const struct flat *flat, struct byte_range range, uint8_t *bytes)
{
    const struct flat_run *runs = BUFFER_ITEMS(flat->floats, struct flat_run);
    for (size_t r = 0; r < BUFFER_COUNT(flat->floats, struct flat_run); r++) {
        struct flat_run run = run_within(runs[r], runs[r].size, range);
        floats_unify_nans(flat->big_endian, run.size, bytes + run.offset, run.count, run.stride);
    }
}

/* Pointers from `from` to from + size, which is one past the end, are moved to `to`. With `mark`,
 * the others become POINTER_OUTSIDE. Returns whether there were no others. */
static bool move_pointers(const struct flat *flat, struct byte_range range, uint8_t *bytes,
                          uintptr_t from, uintptr_t to, bool mark, bool *outside)
{
    const struct flat_run *runs = BUFFER_ITEMS(flat->pointers, struct flat_run);
    bool all_inside = true;
    for (size_t r = 0; r < BUFFER_COUNT(flat->pointers, struct flat_run); r++) {
        if (runs[r].size != sizeof(uintptr_t)) continue;
        struct flat_run run = run_within(runs[r], runs[r].size, range);
        for (uint32_t i = 0; i < run.count; i++) {
            uint8_t *slot = bytes + run.offset + i * run.stride;
            uintptr_t address = 0;
            memcpy(&address, slot, sizeof address);
            if (address == 0) continue;
            bool inside = address - from <= flat->size;
            all_inside = all_inside && inside;
            if (outside && !inside) outside[run.field] = true;
            address = inside ? address - from + to : mark ? POINTER_OUTSIDE : address;
            memcpy(slot, &address, sizeof address);
        }
    }
    return all_inside;
}

bool flat_detach(const struct flat *flat, const void *state, uint8_t *copy)
{
    return flat_detach_marking(flat, state, copy, NULL);
}

bool flat_detach_marking(const struct flat *flat, const void *state, uint8_t *copy, bool *outside)
{
    flat_clear_optionals(flat, copy);
    return move_pointers(flat, whole(flat), copy, (uintptr_t)state, POINTER_INSIDE, true,
                         outside) &&
           !flat->union_pointer;
}

void flat_attach(const struct flat *flat, void *state)
{
    move_pointers(flat, whole(flat), state, POINTER_INSIDE, (uintptr_t)state, false, NULL);
}

void flat_relocate(const struct flat *flat, void *state, uintptr_t old_address)
{
    move_pointers(flat, whole(flat), state, old_address, (uintptr_t)state, false, NULL);
}

static void copy_masked(const uint8_t *mask, const uint8_t *from, uint8_t *to, size_t size)
{
    size_t at = 0;
    /* In blocks of a fixed size, which compilers turn into vector code even at -O2. */
    for (; at + 16 <= size; at += 16) {
        uint64_t words[2];
        uint64_t keep[2];
        memcpy(words, from + at, sizeof words);
        memcpy(keep, mask + at, sizeof keep);
        words[0] &= keep[0];
        words[1] &= keep[1];
        memcpy(to + at, words, sizeof words);
    }
    for (; at < size; at++) to[at] = from[at] & mask[at];
}

void flat_mask(const struct flat *flat, const uint8_t *from, uint8_t *to, size_t offset,
               size_t size)
{
    copy_masked(flat->mask + offset, from + offset, to + offset, size);
}

void flat_clear_optionals(const struct flat *flat, uint8_t *bytes)
{
    clear_empty_optionals(flat, whole(flat), bytes);
}

void flat_image(const struct flat *flat, const uint8_t *portable, uint8_t *image)
{
    if (flat->mask)
        flat_mask(flat, portable, image, 0, flat->size);
    else if (image != portable)
        memcpy(image, portable, flat->size);
    flat_clear_optionals(flat, image);
    unify_nans(flat, whole(flat), image);
}

bool flat_image_part(const struct flat *flat, const uint8_t *state, struct byte_range range,
                     uint8_t *part, bool *outside)
{
    size_t size = range.to - range.from;
    memcpy(part, state + range.from, size);
    /* What is left in an empty optional is no pointer. The mask may empty more, further down. */
    if (flat->pointers.size > 0) clear_empty_optionals(flat, range, part);
    bool all_inside =
        move_pointers(flat, range, part, (uintptr_t)state, POINTER_INSIDE, true, outside);
    if (flat->mask) copy_masked(flat->mask + range.from, part, part, size);
    clear_empty_optionals(flat, range, part);
    unify_nans(flat, range, part);
    return all_inside;
}
