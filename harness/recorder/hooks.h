/* What a game's hooks and flags say of its state, by the rules of the public headers. */
#ifndef RECORDER_HOOKS_H
#define RECORDER_HOOKS_H

#include <simctl/sim.h>

#include "format/header.h"

/* Is a copy of the struct a snapshot? A game with its own loop has to say so. */
static inline bool hooks_allow_copies(const simctl_sim_def *def, bool has_own_loop)
{
    if (def->flags & SIMCTL_FLAT && (def->describe || !def->save)) return true;
    return !(has_own_loop || def->release || def->describe || def->save || def->load ||
             def->flags & SIMCTL_SINGLETON);
}

/* What is hashed, given the struct's layout, which may be empty. */
static inline enum state_form hooks_form(const simctl_sim_def *def, const struct layout *layout)
{
    if (def->describe) return FORM_DESCRIBED;
    if (def->save) return FORM_SAVED;
    return layout_count(layout) > 0 ? FORM_FLAT : FORM_RAW;
}

#endif
