#include "explore/roster.h"

#include <math.h>
#include <stdlib.h>

enum { CONTENDERS = 16, FINE_HANDICAP = 40, ROSTER_COST = 64 /* in entries */ };

bool rosters_open(struct rosters *rosters, const struct archive *archive, size_t memory_size)
{
    *rosters = (struct rosters){.numbers = calloc(archive->cells.capacity, sizeof(uint32_t)),
                                .surprises = calloc(archive->cells.capacity, sizeof(float)),
                                .room = memory_size / 2 / sizeof(uint32_t)};
    return rosters->numbers && rosters->surprises;
}

void rosters_free(struct rosters *rosters)
{
    for (size_t i = 0; i < BUFFER_COUNT(rosters->lists, struct buffer); i++)
        buffer_free(BUFFER_ITEMS(rosters->lists, struct buffer) + i);
    buffer_free(&rosters->lists);
    free(rosters->numbers);
    free(rosters->surprises);
}

static struct buffer *roster_of(const struct rosters *rosters, uint32_t cell)
{
    uint32_t number = rosters->numbers[cell];
    return number ? BUFFER_ITEMS(rosters->lists, struct buffer) + number - 1 : NULL;
}

static uint32_t length_of(const struct buffer *roster)
{
    return roster ? (uint32_t)BUFFER_COUNT(*roster, uint32_t) : 0;
}

/* A state in which many rare things are true at once is likely to be far along. */
void rosters_rate(struct rosters *rosters, uint32_t cell, const struct landmarks *landmarks)
{
    enum { FEW = 64 };
    float surprise = 0;
    for (uint32_t i = 0; i < landmarks->count; i++)
        surprise += logf((float)(FEW + rosters->enrolled) /
                         (float)(FEW + length_of(roster_of(rosters, landmarks->cells[i]))));
    rosters->surprises[cell] = surprise / sqrtf((float)landmarks->count + 1);
}

void rosters_enrol(struct rosters *rosters, uint32_t cell, const struct landmarks *landmarks)
{
    rosters->enrolled++;
    rosters_rate(rosters, cell, landmarks);
    for (uint32_t i = 0; i < landmarks->count && rosters->room > ROSTER_COST; i++) {
        uint32_t landmark = landmarks->cells[i];
        if (!roster_of(rosters, landmark)) {
            if (!buffer_append_zeros(&rosters->lists, sizeof(struct buffer))) return;
            rosters->numbers[landmark] = (uint32_t)BUFFER_COUNT(rosters->lists, struct buffer);
            rosters->room -= ROSTER_COST;
        }
        buffer_append(roster_of(rosters, landmark), &cell, sizeof cell);
        rosters->room--;
    }
}

float roster_wear(const struct rosters *rosters, const struct archive *archive,
                  const struct plan *plan, const struct cell *cell)
{
    enum tier tier = plan->tiers[cell->group];
    float wear = (float)cell->effort + 12 + (plan->glides ? 0 : 6 * (float)cell->visits);
    if (tier == TIER_FINE || tier == TIER_UNUSED) wear *= FINE_HANDICAP;
    /* Where things glide, each try at a jump visits the run-up, and each fall is a surprise. */
    if (plan->glides) return wear;
    return wear * expf(-rosters->surprises[table_number(&archive->cells, cell)]);
}

struct cell *rosters_pick(const struct rosters *rosters, const struct archive *archive,
                          const struct plan *plan, struct cell *landmark, uint64_t *random)
{
    const struct buffer *roster = roster_of(rosters, table_number(&archive->cells, landmark));
    uint32_t count = length_of(roster);
    struct cell *best = landmark;
    float least_wear = INFINITY;
    for (uint32_t i = 0; i < CONTENDERS && i < 2 * count; i++) {
        uint32_t age = i % 2 ? (uint32_t)random_below(random, count) : any_age(random, count);
        struct cell *cell =
            table_item(&archive->cells, BUFFER_ITEMS(*roster, uint32_t)[count - 1 - age]);
        float wear = roster_wear(rosters, archive, plan, cell);
        if (wear >= least_wear) continue;
        least_wear = wear;
        best = cell;
    }
    return best;
}
