/* The calls that `describe` makes, written down so that another process can make them again. */
#ifndef RUN_PROGRAM_TAPE_H
#define RUN_PROGRAM_TAPE_H

#include <simctl/sim.h>

struct tape {
    simctl_visitor visitor; /* first, so that the callbacks can find the rest */
    uint8_t *bytes;         /* aligned for any type */
    size_t size, capacity;
    bool is_full;
};

simctl_visitor *tape_begin(struct tape *tape, uint8_t *bytes, size_t capacity);

/* Returns false for a tape that is damaged. */
bool tape_play(const uint8_t *bytes, size_t size, simctl_visitor *visitor);

#endif
