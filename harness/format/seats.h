/* The inputs that a reader hands out for one tick, kept as sim.h promises them to a game. */
#ifndef FORMAT_SEATS_H
#define FORMAT_SEATS_H

#include <simctl/sim.h>

#include "format/header.h"

struct seats {
    simctl_input *inputs;
    uint8_t *slots; /* one a seat, slot_size apart */
    size_t slot_size;
    uint32_t absent_size;
    void *allocation;
};

/* Every seat starts empty. They need freeing on failure too. */
bool seats_init(struct seats *seats, const struct header *header);
void seats_free(struct seats *seats);

/* Both leave zeros in all of the slot that is not the input, so that a game which reads too far
 * sees the same wherever its replay began. */
void seats_vacate(struct seats *seats, uint32_t seat);
void seats_resize(struct seats *seats, uint32_t seat, uint32_t size);

static inline uint8_t *seats_slot(const struct seats *seats, uint32_t seat)
{
    return seats->slots + seat * seats->slot_size;
}

#endif
