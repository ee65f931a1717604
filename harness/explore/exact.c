#include "explore/exact.h"

enum { MOST_COMBINATIONS = 1 << 22 };

/* Returns whether there was room. `combinations` is how many the list has so far, at most. */
static bool add(struct plan *plan, const struct sight *sight, uint32_t slot, double *combinations)
{
    const struct trait *trait = plan_watched(plan, slot)->trait;
    double more = *combinations * (trait->high - trait->low + 1);
    if (sight_slot(sight, slot)->is_float || more > MOST_COMBINATIONS ||
        plan->exact.count == MOST_CORE)
        return false;
    *combinations = more;
    plan->exact.slots[plan->exact.count++] = slot;
    return true;
}

static void add_cycles(struct plan *plan, const struct sight *sight, enum role role,
                       double *combinations)
{
    for (uint32_t i = 0; i < plan_slot_count(plan); i++) {
        const struct watched *watched = plan_watched(plan, i);
        if (watched->trait && !watched->is_busy && !sight_slot(sight, i)->in_crowd &&
            trait_role(watched->trait) == role && trait_cycles(watched->trait))
            add(plan, sight, i, combinations);
    }
}

bool exact_choose(struct plan *plan, const struct sight *sight)
{
    double combinations = 1;
    bool is_rounded = false;
    plan->exact.count = plan->exact_steered = 0;
    if (plan->is_busy) return false;
    for (uint32_t i = 0; i < plan->whole.count; i++) {
        if (!add(plan, sight, plan->whole.slots[i], &combinations)) return false;
        is_rounded |= plan_watched(plan, plan->whole.slots[i])->trait->grain > 0;
    }
    add_cycles(plan, sight, ROLE_TALLY, &combinations);
    plan->exact_steered = plan->exact.count;
    add_cycles(plan, sight, ROLE_NOISE, &combinations);
    bool is_grid =
        plan->exact.count == plan->gist.count && plan->gist.count >= SMALLEST_GRID && !is_rounded;
    return plan->exact_steered > 0 && !is_grid;
}
