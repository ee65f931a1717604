#include "explore/census.h"

#include <stdlib.h>

enum { BUSY_GAME_CHANGES = 24 }; /* a tick */

static void gather(struct census *census)
{
    struct plan *plan = census->plan;
    for (uint32_t i = 0; i < plan_slot_count(plan); i++) {
        const struct slot *slot = sight_slot(census->sight, i);
        struct watched *watched = plan_watched(plan, i);
        struct trait *trait = watched->trait;
        if (!trait) trait = table_find(&census->archive->traits, slot->key);
        *watched = (struct watched){.trait = trait, .group = NO_GROUP};
        if (!trait) continue;
        struct field_sums *field = &census->fields[slot->field];
        field->members++;
        enum role role = trait_role(trait);
        if (role == ROLE_NOISE) continue;
        census->members[census->count++] =
            (struct member){.entity = slot->entity, .trait = trait, .slot = i, .role = role};
        field->lively_changes += trait->lively_changes;
        field->idle_changes += trait->idle_changes;
    }
}

/* Does it change at least a third as often with hands off? */
static bool moves_by_itself(const struct archive *archive, uint64_t idle, uint64_t lively)
{
    return idle > 0 && 3 * idle * archive->studied_ticks >= lively * archive->idle_ticks;
}

/* Scenery is the many things that move by themselves: sparks, monsters, traffic. The player may be
 * one of their array, and is the one that comes to rest. */
static bool is_scenery(const struct census *census, const struct member *member)
{
    enum { FEWEST_THINGS = 3, TELLING_CHANGES = 32 };
    const struct trait *trait = member->trait;
    const struct field_sums *field =
        &census->fields[sight_slot(census->sight, member->slot)->field];
    if (field->members < FEWEST_THINGS || field->members <= census->plan->players) return false;
    return trait->lively_changes >= TELLING_CHANGES
               ? moves_by_itself(census->archive, trait->idle_changes, trait->lively_changes)
               : moves_by_itself(census->archive, field->idle_changes, field->lively_changes);
}

static void find_core(struct census *census)
{
    struct plan *plan = census->plan;
    uint64_t changes = 0;
    uint64_t own_changes = 0;
    uint32_t own = 0;
    uint32_t lone = 0;
    for (uint32_t i = 0; i < census->count; i++) {
        struct member *member = &census->members[i];
        uint32_t lively_changes = member->trait->lively_changes;
        changes += lively_changes;
        member->is_scenery = is_scenery(census, member);
        if (member->is_scenery) continue;
        own_changes += lively_changes;
        own++;
        lone += !sight_slot(census->sight, member->slot)->in_crowd;
    }
    plan->is_busy = (lone > MOST_CORE ? changes : own_changes) >
                    BUSY_GAME_CHANGES * census->archive->studied_ticks;
    for (uint32_t i = 0; i < census->count && !plan->is_busy && lone <= MOST_CORE; i++) {
        struct member *member = &census->members[i];
        member->is_core = !member->is_scenery && member->role != ROLE_TALLY &&
                          (own <= MOST_CORE || !sight_slot(census->sight, member->slot)->in_crowd);
        census->core_count += member->is_core;
    }
}

bool census_take(struct census *census)
{
    census->members = calloc(plan_slot_count(census->plan) + 2, sizeof *census->members);
    census->fields = calloc(census->sight->field_count + 1, sizeof *census->fields);
    if (!census->members || !census->fields) return false;
    census->count = census->core_count = 0;
    gather(census);
    find_core(census);
    return true;
}

void census_free(struct census *census)
{
    free(census->members);
    free(census->fields);
}
