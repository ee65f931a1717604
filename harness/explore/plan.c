#include "explore/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "explore/census.h"
#include "explore/exact.h"

enum {
    BUSY_FIELD_TICKS = 8, /* a field is busy if it changes more often than once in so many */
    FLICKER_TICKS = 32,   /* one with very few values flickers if it does so more often than this */
    MODE_TICKS = 100,     /* and a mode changes less often than this */
    TELLING_CHANGES = 16,
    MOST_PAIRED = 16 /* with more numbers in the core, only neighbours are paired */
};

enum { KEY_MODE = 1, KEY_WHOLE, KEY_CODE, KEY_GIST, KEY_EXACT };

static void show(struct plan *plan, const struct slot *slot, enum pace from)
{
    for (enum pace pace = from; pace < PACE_COUNT; pace++)
        memset(plan->masks[pace].data + slot->offset, 0xff, slot->size);
}

bool plan_extend(struct plan *plan, const struct sight *sight)
{
    uint32_t first = plan_slot_count(plan);
    uint32_t count = (uint32_t)BUFFER_COUNT(sight->slots, struct slot);
    if (first == count) return true;
    const struct slot *last = sight_slot(sight, count - 1);
    size_t words = (last->offset + last->size + SIGHT_WORD - 1u) / SIGHT_WORD;
    for (enum pace pace = 0; pace < PACE_COUNT; pace++)
        if (!buffer_append_zeros(&plan->masks[pace], words * SIGHT_WORD - plan->masks[pace].size))
            return false;
    if (!buffer_append_zeros(&plan->watched, (count - first) * sizeof(struct watched)))
        return false;
    for (uint32_t i = first; i < count; i++) {
        const struct slot *slot = sight_slot(sight, i);
        show(plan, slot, PACE_EVERY_TICK);
        while (BUFFER_COUNT(plan->first_slots, uint32_t) * SIGHT_WORD < slot->offset + slot->size)
            if (!buffer_append(&plan->first_slots, &i, sizeof i)) return false;
    }
    return true;
}

static uint32_t use_group(struct plan *plan, struct archive *archive, uint64_t key, enum tier tier)
{
    uint32_t group = archive_group(archive, key);
    if (group != NO_GROUP && (plan->tiers[group] == TIER_UNUSED || tier < plan->tiers[group]))
        plan->tiers[group] = (uint8_t)tier;
    return group;
}

void plan_wake(struct plan *plan, struct archive *archive, const struct sight *sight, uint32_t slot)
{
    struct watched *watched = plan_watched(plan, slot);
    const struct trait blank = {.key = sight_slot(sight, slot)->key};
    watched->trait = archive_item(archive, &archive->traits, &blank);
    if (watched->trait)
        watched->group = use_group(plan, archive, sight_slot(sight, slot)->family, TIER_SINGLE);
}

/* Two long numbers side by side are a map. A way that winds through it soon stops leading to new
 * values of either, so their pairs must count for more. */
static float reach_ticks(const struct plan *plan, const struct combination *landmark)
{
    enum { MAP_TICKS = 128, MAP_BONUS = 4 };
    double first = trait_reach_ticks(plan_watched(plan, landmark->slots[0])->trait);
    if (landmark->count == 1) return (float)first;
    double second = trait_reach_ticks(plan_watched(plan, landmark->slots[1])->trait);
    return (float)sqrt(first * second) * (fmin(first, second) >= MAP_TICKS ? MAP_BONUS : 1);
}

static void add_landmark(struct plan *plan, const struct combination *combination)
{
    if (combination->group == NO_GROUP || plan->landmark_count == MOST_LANDMARKS) return;
    struct combination *landmark = &plan->landmarks[plan->landmark_count++];
    *landmark = *combination;
    landmark->reach_ticks = reach_ticks(plan, landmark);
}

static int scales_of(const struct census *census, const struct member *member)
{
    const struct watched *watched = plan_watched(census->plan, member->slot);
    return watched->is_busy || member->role == ROLE_TALLY ? 0 : trait_scales(watched->trait);
}

static bool changes_within(const struct census *census, uint64_t changes, uint32_t ticks)
{
    return changes * ticks > census->archive->studied_ticks;
}

static bool is_busy(const struct census *census, const struct member *member)
{
    const struct slot *slot = sight_slot(census->sight, member->slot);
    const struct trait *trait = plan_watched(census->plan, member->slot)->trait;
    if (!census->plan->is_busy) return member->is_scenery;
    /* The bytes of a memory have nothing to do with each other, so each is judged alone. */
    bool is_memory = slot->in_crowd && slot->size == 1;
    uint64_t changes =
        is_memory ? trait->lively_changes : census->fields[slot->field].lively_changes;
    /* A lone number with few values may flicker and still be the one that matters. */
    bool is_bulk = slot->in_crowd || trait->flags & TRAIT_GRAINED;
    return is_bulk && changes_within(census, changes, BUSY_FIELD_TICKS);
}

static enum tier tier_of(const struct census *census, const struct member *member)
{
    if (census->plan->is_busy) return TIER_SINGLE;
    if (member->is_scenery || member->role == ROLE_TALLY) return TIER_ASIDE;
    return scales_of(census, member) > 0 ? TIER_FINE : TIER_SINGLE;
}

static void cast(struct census *census, const struct member *member)
{
    struct plan *plan = census->plan;
    const struct slot *slot = sight_slot(census->sight, member->slot);
    struct watched *watched = plan_watched(plan, member->slot);
    struct trait *trait = watched->trait;
    /* This is for good: with each change of mind, all that is known would be new again. */
    if (trait->lively_changes >= TELLING_CHANGES &&
        changes_within(census, trait->lively_changes, FLICKER_TICKS))
        trait->flags |= TRAIT_FLICKERS;
    watched->is_busy = is_busy(census, member);
    enum tier tier = tier_of(census, member);
    watched->group = use_group(plan, census->archive, slot->family, tier);
    show(plan, slot, watched->is_busy ? PACE_NOW_AND_THEN : PACE_EVERY_TICK);
    watched->is_mode = member->role == ROLE_MODE && (member->is_core || !slot->in_crowd) &&
                       !watched->is_busy && !(trait->flags & TRAIT_FLICKERS) &&
                       plan->mode.count < MOST_CORE &&
                       !changes_within(census, trait->lively_changes, MODE_TICKS);
    if (watched->is_mode) plan->mode.slots[plan->mode.count++] = member->slot;
    if (!member->is_core) return;
    watched->is_core = true;
    plan->whole.slots[plan->whole.count++] = member->slot;
    plan->glides |= trait_glides(trait);
    watched->is_gist =
        trait_glides(trait) || trait->high - trait->low > 3 || !(trait->flags & TRAIT_FLICKERS);
    if (!watched->is_gist) return;
    plan->gist.slots[plan->gist.count++] = member->slot;
    const struct combination alone = {.slots = {member->slot}, .count = 1, .group = watched->group};
    if (tier == TIER_SINGLE) add_landmark(plan, &alone);
}

static void combine_at(struct census *census, const struct member *const *members, uint32_t count,
                       int scale, enum tier tier)
{
    struct plan *plan = census->plan;
    struct combination combination = {.count = count, .group_in_mode = NO_GROUP};
    bool varies_by_mode = count == 2 && !plan->is_busy && tier == TIER_NEIGHBOURS;
    uint64_t key = (uint64_t)scale;
    for (uint32_t i = 0; i < count; i++) {
        const struct slot *slot = sight_slot(census->sight, members[i]->slot);
        int scales = scales_of(census, members[i]);
        combination.slots[i] = members[i]->slot;
        combination.blurs[i] = (uint8_t)(SCALE_BITS * (scale < scales ? scale : scales));
        /* With another grain it is another group. */
        int exponent = members[i]->is_core ? plan_watched(plan, members[i]->slot)->trait->grain +
                                                 combination.blurs[i]
                                           : 0;
        key += key_of(slot->family + (uint64_t)exponent, count);
        if (plan_watched(plan, members[i]->slot)->is_mode ||
            (slot->in_crowd && !members[i]->is_core))
            varies_by_mode = false;
    }
    combination.group = use_group(plan, census->archive, key, tier);
    if (varies_by_mode)
        combination.group_in_mode = use_group(plan, census->archive, key_of(key, KEY_MODE), tier);
    if (combination.group == NO_GROUP) return;
    buffer_append(&plan->combinations, &combination, sizeof combination);
    if (members[0]->is_core && count <= 2 && tier <= TIER_NEIGHBOURS)
        add_landmark(plan, &combination);
}

/* Numbers with a wide range are combined coarsely, and neighbours at each scale. */
static void combine(struct census *census, const struct member *const *members, uint32_t count,
                    enum tier tier)
{
    const struct plan *plan = census->plan;
    int scales = 0;
    bool glides = false;
    for (uint32_t i = 0; i < count; i++) {
        glides |= trait_glides(plan_watched(plan, members[i]->slot)->trait);
        bool is_aside =
            members[i]->role == ROLE_TALLY || plan_watched(plan, members[i]->slot)->is_busy;
        if (is_aside && count > 2) return;
        if (is_aside) tier = TIER_ASIDE;
        if (tier == TIER_NEIGHBOURS && members[i]->is_core &&
            !plan_watched(plan, members[i]->slot)->is_gist)
            tier = TIER_PAIR;
        if (scales_of(census, members[i]) > scales) scales = scales_of(census, members[i]);
    }
    if (plan->is_busy || tier == TIER_ASIDE) {
        if (count > 1) combine_at(census, members, count, 0, plan->is_busy ? TIER_SINGLE : tier);
        return;
    }
    if (scales > 0 && !glides && tier == TIER_NEIGHBOURS)
        combine_at(census, members, count, 0, TIER_FINE);
    for (int scale = tier == TIER_PAIR ? scales : scales > 0 || count == 1; scale <= scales;
         scale++)
        combine_at(census, members, count, scale, tier);
}

static int by_entity(const void *a, const void *b)
{
    const struct member *left = a;
    const struct member *right = b;
    if (left->entity != right->entity) return left->entity < right->entity ? -1 : 1;
    return left->slot < right->slot ? -1 : 1;
}

static void find_combinations(struct census *census)
{
    const struct member *members = census->members;
    qsort(census->members, census->count, sizeof *members, by_entity);
    for (uint32_t i = 0; i < census->count; i++) {
        const struct member *run[] = {&members[i], &members[i + 1], &members[i + 2]};
        bool has_neighbour = i + 1 < census->count && run[0]->entity == run[1]->entity;
        combine(census, run, 1, TIER_SINGLE);
        if (has_neighbour) combine(census, run, 2, TIER_NEIGHBOURS);
        if (i + 2 < census->count && run[0]->entity == run[2]->entity)
            combine(census, run, 3, TIER_PAIR);
        if (census->core_count > MOST_PAIRED || !run[0]->is_core) continue;
        for (uint32_t j = i + 1 + has_neighbour; j < census->count; j++) {
            run[1] = &members[j];
            if (run[1]->is_core) combine(census, run, 2, TIER_PAIR);
        }
    }
}

/* Gives each slot the list of its combinations. */
static bool link_combinations(struct plan *plan)
{
    const struct combination *all = BUFFER_ITEMS(plan->combinations, struct combination);
    uint32_t count = (uint32_t)BUFFER_COUNT(plan->combinations, struct combination);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < all[i].count; k++)
            plan_watched(plan, all[i].slots[k])->link_count++;
    uint32_t links = 0;
    for (uint32_t i = 0; i < plan_slot_count(plan); i++) {
        struct watched *watched = plan_watched(plan, i);
        watched->first_link = links += watched->link_count;
    }
    plan->links.size = 0;
    if (!buffer_extend(&plan->links, links * sizeof(uint32_t))) return false;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < all[i].count; k++) {
            uint32_t link = --plan_watched(plan, all[i].slots[k])->first_link;
            BUFFER_ITEMS(plan->links, uint32_t)[link] = i;
        }
    }
    return true;
}

/* Two numbers are a pair already, and where any glides, all together would be new on every tick. */
static void settle_ensembles(struct plan *plan, struct archive *archive, const struct sight *sight)
{
    plan->exact.group = exact_choose(plan, sight)
                            ? use_group(plan, archive, key_of(KEY_EXACT, 0), TIER_FINE)
                            : NO_GROUP;
    /* So that a purse which is fuller than ever is a place to go on from. */
    for (uint32_t i = plan->whole.count; plan->exact.group != NO_GROUP && i < plan->exact_steered;
         i++) {
        uint32_t slot = plan->exact.slots[i];
        add_landmark(plan, &(struct combination){.slots = {slot},
                                                 .count = 1,
                                                 .group = plan_watched(plan, slot)->group});
    }
    if (plan->glides || plan->whole.count < SMALLEST_GRID) plan->whole.count = 0;
    if (plan->gist.count < SMALLEST_GRID || plan->gist.count >= plan->whole.count)
        plan->gist.count = 0;
    plan->mode.group = plan->gist.group = plan->whole.group = NO_GROUP;
    if (plan->mode.count > 0)
        plan->mode.group = use_group(plan, archive, key_of(KEY_MODE, 0), TIER_WHOLE);
    if (plan->gist.count > 0)
        plan->gist.group = use_group(plan, archive, key_of(KEY_GIST, 0), TIER_WHOLE);
    if (plan->whole.count > 0)
        plan->whole.group = use_group(plan, archive, key_of(KEY_WHOLE, 0),
                                      plan->gist.count > 0 ? TIER_FINE : TIER_WHOLE);
}

bool plan_revise(struct plan *plan, struct archive *archive, const struct sight *sight)
{
    struct census census = {.plan = plan, .archive = archive, .sight = sight};
    bool ok = census_take(&census);
    if (ok) {
        for (enum pace pace = 0; pace < PACE_STUDY && plan->masks[pace].size > 0; pace++)
            memset(plan->masks[pace].data, 0, plan->masks[pace].size);
        memset(plan->tiers, TIER_UNUSED, sizeof plan->tiers);
        plan->mode.count = plan->gist.count = plan->whole.count = plan->landmark_count = 0;
        plan->combinations.size = 0;
        plan->glides = false;
        plan->code_group = use_group(plan, archive, key_of(KEY_CODE, 0), TIER_SINGLE);
        for (uint32_t i = 0; i < plan_slot_count(plan); i++)
            if (!plan_watched(plan, i)->trait) show(plan, sight_slot(sight, i), PACE_EVERY_TICK);
        for (uint32_t i = 0; i < census.count; i++) cast(&census, &census.members[i]);
        settle_ensembles(plan, archive, sight);
        find_combinations(&census);
        ok = !plan->combinations.failed && link_combinations(plan);
    }
    census_free(&census);
    return ok;
}

void plan_free(struct plan *plan)
{
    for (enum pace pace = 0; pace < PACE_COUNT; pace++) buffer_free(&plan->masks[pace]);
    buffer_free(&plan->watched);
    buffer_free(&plan->first_slots);
    buffer_free(&plan->combinations);
    buffer_free(&plan->links);
}
