/* A game's state as bytes for the protocols: to keep for a rollback, or to send to another peer. */
#ifndef NETSIM_CARGO_H
#define NETSIM_CARGO_H

#include "run/instance.h"

struct cargo {
    struct instance *instance;
    bool is_one_build;     /* so an address in the module means the same to every peer */
    struct buffer initial; /* a flat state 0, where it has pointers */
    struct buffer saved;
    uint32_t stray_pointer; /* the field that kept a state from travelling, or 0 */
};

/* Can the game save and load? A libretro core has the hooks even where it has no save states. */
bool cargo_is_possible(const struct instance *instance, const struct sim_ref *sim);

/* Call it when state 0 of a match is live. */
bool cargo_begin(struct cargo *cargo);

/* As simctl_net_game's `save` and `load`. */
size_t cargo_save(struct cargo *cargo, void *buffer, size_t capacity, bool travels);
bool cargo_load(struct cargo *cargo, const void *data, size_t size, bool travels);

void cargo_free(struct cargo *cargo);

#endif
