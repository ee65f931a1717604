/* Any game's state as the search sees it: numbers at fixed places in a run of bytes.
 *
 * A flat state is looked at where it lies. What `describe` or `save` gives is copied out, each path
 * to a place of its own, which it gets when it first appears.
 */
#ifndef EXPLORE_SIGHT_H
#define EXPLORE_SIGHT_H

#include "explore/trait.h"
#include "recorder/imager.h"

enum { MOST_SLOTS = 1 << 18, SIGHT_WORD = 8 };

/* One number. Its keys are made of names, so they are the same in every process. */
struct slot {
    uint64_t key;
    uint64_t family; /* shared by units[0].hp and units[1].hp */
    uint64_t entity; /* shared by units[0].hp and units[0].x */
    uint32_t offset;
    uint32_t field; /* a small number for its family */
    uint8_t size, bit_offset, bit_size;
    bool is_signed, is_float;
    bool in_crowd; /* one of a long array */
};

struct sight {
    struct buffer slots;  /* in order of offset; more may come with each look */
    const uint8_t *bytes; /* whole words of it can be read */
    size_t size;
    uint32_t field_count;
    struct buffer copy, columns, by_kind;
};

/* These fail only for lack of memory. */
bool sight_open(struct sight *sight, const struct imager *imager);

/* Is the imager's latest image what a look needs? Otherwise the live state will do. */
bool sight_needs_image(const struct imager *imager);
bool sight_look(struct sight *sight, const struct imager *imager);

static inline const struct slot *sight_slot(const struct sight *sight, uint32_t slot)
{
    return BUFFER_ITEMS(sight->slots, struct slot) + slot;
}

struct reading slot_read(const struct slot *slot, const uint8_t *bytes);

void sight_free(struct sight *sight);

#endif
