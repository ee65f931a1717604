#include "explore/choice.h"

#include <math.h>

enum { NEWEST_CELLS = 8, CONTENDERS = 6, TURN_PICKS = 8 };

static uint32_t member_count(const struct choice *choice, uint32_t group)
{
    return (uint32_t)BUFFER_COUNT(choice->members[group], uint32_t);
}

/* Age 0 is the group's newest. */
static struct cell *member(const struct choice *choice, const struct archive *archive,
                           uint32_t group, uint32_t age)
{
    const uint32_t *members = BUFFER_ITEMS(choice->members[group], uint32_t);
    return table_item(&archive->cells, members[member_count(choice, group) - 1 - age]);
}

/* A group is worth most while it is small, still growing, and hard to get to the edge of. */
static double weigh(const struct choice *choice, const struct archive *archive, uint32_t number)
{
    const struct group *group = table_item(&archive->groups, number);
    uint32_t count = member_count(choice, number);
    uint32_t visits = MOST_VISITS;
    if (count == 0) return 0;
    for (uint32_t age = 0; age < count && age < NEWEST_CELLS; age++) {
        const struct cell *cell = member(choice, archive, number, age);
        if (cell->visits < visits) visits = cell->visits;
    }
    double staleness = (1 + group->dry_picks / (512.0 + 8 * count)) * (1 + visits / (16.0 + count));
    /* The more groups there are, the more one that rewards effort must stand out. */
    double promise = 1 + group->earned / 256.0 * (2 + choice->group_count / 8.0);
    return promise / (sqrt(count + 8.0) * staleness * (1 + group->given / 64.0));
}

static void catch_up(struct choice *choice, const struct archive *archive, const bool *in_use)
{
    for (uint32_t count = archive->cells.count; choice->cells_listed < count;
         choice->cells_listed++) {
        const struct cell *cell = table_item(&archive->cells, choice->cells_listed);
        if (member_count(choice, cell->group) == 0) choice->picks_until_weighing = 0;
        buffer_append(&choice->members[cell->group], &choice->cells_listed, sizeof(uint32_t));
    }
    if (choice->picks_until_weighing-- > 0) return;
    double total = 0;
    choice->group_count = archive->groups.count;
    for (uint32_t group = 0; group < choice->group_count; group++)
        choice->weights_up_to[group] = total += in_use[group] ? weigh(choice, archive, group) : 0;
    choice->picks_until_weighing = 8 + choice->group_count / 2;
}

static uint32_t pick_group(const struct choice *choice, uint64_t *random)
{
    uint32_t low = 0;
    uint32_t high = choice->group_count - 1;
    double mark = choice->weights_up_to[high] * (double)(random_next(random) >> 11) * 0x1p-53;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (choice->weights_up_to[middle] > mark)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct cell *choice_pick(struct choice *choice, struct archive *archive, const bool *in_use,
                         uint64_t *random)
{
    catch_up(choice, archive, in_use);
    if (choice->group_count == 0) return NULL;
    uint32_t group = pick_group(choice, random);
    uint32_t count = member_count(choice, group);
    if (count == 0 || !in_use[group]) return NULL;

    /* Each power of two of age is as likely, and the least worn of a few wins. */
    uint32_t scales = 33 - (uint32_t)__builtin_clz(count);
    uint32_t contenders = random_below(random, 4) == 0 ? 1 : CONTENDERS;
    struct cell *best = NULL;
    uint64_t least_wear = UINT64_MAX;
    for (uint32_t i = 0; i < contenders; i++) {
        uint64_t scale = random_below(random, scales);
        uint32_t age = (uint32_t)(random_below(random, (uint64_t)1 << scale) % count);
        struct cell *cell = member(choice, archive, group, age);
        uint64_t wear = ((uint64_t)cell->picks + 4 * cell->visits + 16) * (1 + scale);
        if (best && wear >= least_wear) continue;
        least_wear = wear;
        best = cell;
    }
    best->picks++;
    ((struct group *)table_item(&archive->groups, group))->dry_picks++;
    return best;
}

struct cell *choice_sweep(struct choice *choice, struct archive *archive, uint32_t group)
{
    uint32_t count = group == NO_GROUP ? 0 : member_count(choice, group);
    for (; choice->swept < count; choice->swept++) {
        struct cell *cell = member(choice, archive, group, count - 1 - choice->swept);
        if (cell->picks >= TURN_PICKS) continue;
        cell->picks++;
        return cell;
    }
    return NULL;
}

void choice_free(struct choice *choice)
{
    for (uint32_t group = 0; group < MOST_GROUPS; group++) buffer_free(&choice->members[group]);
}
