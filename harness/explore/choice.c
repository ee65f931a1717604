#include "explore/choice.h"

#include <math.h>

enum { NEWEST_CELLS = 8, CONTENDERS = 6, MOST_CONTENDERS = 48 };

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

static void catch_up(struct choice *choice, const struct archive *archive, const uint8_t *tiers)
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
    static const double shares[TIER_COUNT] = {
        [TIER_SINGLE] = 1, [TIER_NEIGHBOURS] = 1, [TIER_PAIR] = 0.1,
        [TIER_WHOLE] = 1,  [TIER_FINE] = 0.2,     [TIER_ASIDE] = 0.05};
    for (uint32_t group = 0; group < choice->group_count; group++)
        choice->weights_up_to[group] = total +=
            shares[tiers[group]] * weigh(choice, archive, group);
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

struct cell *choice_pick(struct choice *choice, struct archive *archive, const struct plan *plan,
                         uint64_t *random)
{
    catch_up(choice, archive, plan->tiers);
    if (choice->group_count == 0) return NULL;
    uint32_t group = pick_group(choice, random);
    uint32_t count = member_count(choice, group);
    if (count == 0 || plan->tiers[group] == TIER_UNUSED) return NULL;

    /* The least worn of a few wins. */
    uint32_t contenders = random_below(random, 4) == 0 ? 1 : CONTENDERS;
    struct cell *best = NULL;
    double least_wear = INFINITY;
    for (uint32_t i = 0; i < contenders; i++) {
        uint32_t age = any_age(random, count);
        struct cell *cell = member(choice, archive, group, age);
        double wear = (cell->effort + 8.0 * cell->visits + 48) * (32 - __builtin_clz(age + 1));
        if (best && wear >= least_wear) continue;
        least_wear = wear;
        best = cell;
    }
    ((struct group *)table_item(&archive->groups, group))->dry_picks++;
    return best;
}

struct cell *choice_neglected(struct choice *choice, const struct archive *archive,
                              const struct plan *plan, uint64_t *random)
{
    struct cell *best = NULL;
    double least_wear = INFINITY;
    catch_up(choice, archive, plan->tiers);
    for (uint32_t i = 0; i < 3 * plan->landmark_count && i < MOST_CONTENDERS; i++) {
        const struct combination *landmark =
            &plan->landmarks[random_below(random, plan->landmark_count)];
        uint32_t group = landmark->group;
        uint32_t count = member_count(choice, group);
        if (count == 0) continue;
        uint32_t age = any_age(random, count);
        struct cell *cell = member(choice, archive, group, age);
        /* What glides has no end of values, and only those at the edge are worth the effort. The
         * edge of a position is far away, and that of a speed is soon reached from anywhere. */
        double reach = landmark->reach_ticks;
        double oldness = plan->glides ? (age + 2) / (reach * reach) : sqrt(age + 2);
        double wear =
            (cell->effort + (plan->glides ? 0 : 2.0 * cell->visits) + 256) * sqrt(count) * oldness;
        if (wear >= least_wear) continue;
        least_wear = wear;
        best = cell;
    }
    return best;
}

void choice_free(struct choice *choice)
{
    for (uint32_t group = 0; group < MOST_GROUPS; group++) buffer_free(&choice->members[group]);
}
