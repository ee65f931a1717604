#include "explore/plan.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUSY_GAME_CHANGES = 24, /* a tick */
    BUSY_FIELD_TICKS = 8,   /* a field is busy if it changes more often than once in so many */
    MODE_TICKS = 48,        /* and a mode changes less often than this */
    MOST_PAIRED = 12        /* with more numbers than this, only neighbours are paired */
};

enum { KEY_MODE = 1, KEY_WHOLE, KEY_CODE };

static const struct slot *slot_at(const struct sight *sight, uint32_t slot)
{
    return BUFFER_ITEMS(sight->slots, struct slot) + slot;
}

static uint32_t watched_count(const struct plan *plan)
{
    return (uint32_t)BUFFER_COUNT(plan->watched, struct watched);
}

static void show(struct plan *plan, const struct slot *slot, enum pace from)
{
    for (enum pace pace = from; pace < PACE_COUNT; pace++)
        memset(plan->masks[pace].data + slot->offset, 0xff, slot->size);
}

bool plan_extend(struct plan *plan, const struct sight *sight)
{
    uint32_t first = watched_count(plan);
    uint32_t count = (uint32_t)BUFFER_COUNT(sight->slots, struct slot);
    if (first == count) return true;
    const struct slot *last = slot_at(sight, count - 1);
    size_t words = (last->offset + last->size + SIGHT_WORD - 1u) / SIGHT_WORD;
    for (enum pace pace = 0; pace < PACE_COUNT; pace++)
        if (!buffer_append_zeros(&plan->masks[pace], words * SIGHT_WORD - plan->masks[pace].size))
            return false;
    if (!buffer_append_zeros(&plan->watched, (count - first) * sizeof(struct watched)))
        return false;
    for (uint32_t i = first; i < count; i++) {
        const struct slot *slot = slot_at(sight, i);
        show(plan, slot, PACE_EVERY_TICK);
        while (BUFFER_COUNT(plan->first_slots, uint32_t) * SIGHT_WORD < slot->offset + slot->size)
            if (!buffer_append(&plan->first_slots, &i, sizeof i)) return false;
    }
    return true;
}

static uint32_t use_group(struct plan *plan, struct archive *archive, uint64_t key)
{
    uint32_t group = archive_group(archive, key);
    if (group != NO_GROUP) plan->in_use[group] = true;
    return group;
}

void plan_wake(struct plan *plan, struct archive *archive, const struct sight *sight, uint32_t slot)
{
    struct watched *watched = plan_watched(plan, slot);
    const struct trait blank = {.key = slot_at(sight, slot)->key};
    watched->trait = archive_item(archive, &archive->traits, &blank);
    if (watched->trait) watched->group = use_group(plan, archive, slot_at(sight, slot)->family);
}

/* A slot that counts. */
struct member {
    uint64_t entity;
    uint32_t slot;
    enum role role;
};

struct revision {
    struct plan *plan;
    struct archive *archive;
    const struct sight *sight;
    struct member *members;
    uint32_t count;
    uint64_t *field_changes;
};

static void gather(struct revision *revision)
{
    struct plan *plan = revision->plan;
    uint64_t changes = 0;
    for (uint32_t i = 0; i < watched_count(plan); i++) {
        const struct slot *slot = slot_at(revision->sight, i);
        struct watched *watched = plan_watched(plan, i);
        struct trait *trait = watched->trait;
        if (!trait) trait = table_find(&revision->archive->traits, slot->key);
        *watched = (struct watched){.trait = trait, .group = NO_GROUP};
        if (!trait) {
            show(plan, slot, PACE_EVERY_TICK);
            continue;
        }
        enum role role = trait_role(trait);
        if (role == ROLE_NOISE) continue;
        revision->members[revision->count++] = (struct member){slot->entity, i, role};
        revision->field_changes[slot->field] += trait->lively_changes;
        changes += trait->lively_changes;
    }
    plan->is_busy = changes > BUSY_GAME_CHANGES * revision->archive->studied_ticks;
}

static void cast(struct revision *revision, const struct member *member)
{
    struct plan *plan = revision->plan;
    const struct slot *slot = slot_at(revision->sight, member->slot);
    struct watched *watched = plan_watched(plan, member->slot);
    uint64_t ticks = revision->archive->studied_ticks;
    /* The bytes of a memory have nothing to do with each other, so each is judged alone. */
    bool is_memory = slot->in_crowd && slot->size == 1;
    uint64_t changes =
        is_memory ? watched->trait->lively_changes : revision->field_changes[slot->field];
    /* A lone number with few values may flicker and still be the one that matters. */
    bool is_bulk = slot->in_crowd || watched->trait->flags & TRAIT_GRAINED;
    watched->is_busy = plan->is_busy && is_bulk && changes * BUSY_FIELD_TICKS > ticks;
    watched->group = use_group(plan, revision->archive, slot->family);
    show(plan, slot, watched->is_busy ? PACE_NOW_AND_THEN : PACE_EVERY_TICK);
    if (member->role == ROLE_MODE && !slot->in_crowd && plan->mode_count < MOST_MODES &&
        (uint64_t)watched->trait->lively_changes * MODE_TICKS <= ticks) {
        watched->is_mode = true;
        plan->modes[plan->mode_count++] = member->slot;
    }
    if (member->role != ROLE_TALLY && revision->count <= MOST_WHOLE)
        plan->whole[plan->whole_count++] = member->slot;
}

static void combine(struct revision *revision, const struct member *const *members, uint32_t count)
{
    struct plan *plan = revision->plan;
    struct combination combination = {.count = count, .group_in_mode = NO_GROUP};
    bool varies_by_mode = count == 2 && !plan->is_busy;
    uint32_t busy = 0;
    uint64_t key = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct slot *slot = slot_at(revision->sight, members[i]->slot);
        const struct watched *watched = plan_watched(plan, members[i]->slot);
        combination.slots[i] = members[i]->slot;
        key += key_of(slot->family, count);
        busy += watched->is_busy;
        if (watched->is_mode || slot->in_crowd || members[i]->role == ROLE_TALLY)
            varies_by_mode = false;
        if (members[i]->role == ROLE_TALLY && count > 2) return;
    }
    if (busy > 0 && count > 2) return;
    combination.group = use_group(plan, revision->archive, key);
    if (varies_by_mode)
        combination.group_in_mode = use_group(plan, revision->archive, key_of(key, KEY_MODE));
    if (combination.group != NO_GROUP)
        buffer_append(&plan->combinations, &combination, sizeof combination);
}

static int by_entity(const void *a, const void *b)
{
    const struct member *left = a;
    const struct member *right = b;
    if (left->entity != right->entity) return left->entity < right->entity ? -1 : 1;
    return left->slot < right->slot ? -1 : 1;
}

static void find_combinations(struct revision *revision)
{
    const struct member *members = revision->members;
    qsort(revision->members, revision->count, sizeof *members, by_entity);
    for (uint32_t i = 0; i + 1 < revision->count; i++) {
        const struct member *run[] = {&members[i], &members[i + 1], &members[i + 2]};
        if (run[0]->entity == run[1]->entity) combine(revision, run, 2);
        if (i + 2 < revision->count && run[0]->entity == run[2]->entity) combine(revision, run, 3);
        if (revision->count > MOST_PAIRED || run[0]->role == ROLE_TALLY) continue;
        for (uint32_t j = i + 1 + (run[0]->entity == run[1]->entity); j < revision->count; j++) {
            run[1] = &members[j];
            if (run[1]->role != ROLE_TALLY) combine(revision, run, 2);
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
    for (uint32_t i = 0; i < watched_count(plan); i++) {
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

bool plan_revise(struct plan *plan, struct archive *archive, const struct sight *sight)
{
    struct revision revision = {plan, archive, sight,
                                .members = calloc(watched_count(plan) + 2, sizeof(struct member)),
                                .field_changes = calloc(sight->field_count + 1, sizeof(uint64_t))};
    bool ok = revision.members && revision.field_changes;
    if (ok) {
        for (enum pace pace = 0; pace < PACE_STUDY && plan->masks[pace].size > 0; pace++)
            memset(plan->masks[pace].data, 0, plan->masks[pace].size);
        memset(plan->in_use, 0, sizeof plan->in_use);
        plan->mode_count = plan->whole_count = 0;
        plan->combinations.size = 0;
        plan->mode_group = use_group(plan, archive, key_of(KEY_MODE, 0));
        plan->whole_group = use_group(plan, archive, key_of(KEY_WHOLE, 0));
        plan->code_group = use_group(plan, archive, key_of(KEY_CODE, 0));
        gather(&revision);
        for (uint32_t i = 0; i < revision.count; i++) cast(&revision, &revision.members[i]);
        find_combinations(&revision);
        ok = !plan->combinations.failed && link_combinations(plan);
    }
    free(revision.members);
    free(revision.field_changes);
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
