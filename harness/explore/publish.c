/* Puts a worker's news into the archive, and settles what it was worth. */
#include <math.h>

#include "explore/novelty.h"

static void credit(struct group *group, bool is_own)
{
    bool was_hard = group->dry_picks >= HARD_PICKS;
    group->earned = (uint8_t)(was_hard && is_own ? group->earned / 2 + 128 : group->earned * 7 / 8);
    group->given = (uint8_t)(was_hard ? group->given / 2 : group->given * 7 / 8 + 32);
    group->dry_picks = 0;
    group->size++;
}

/* A new cell is worth the more, the fewer of its kind there are. */
static void appraise(struct novelty *novelty, struct cell *cell, uint32_t *best_rank)
{
    const struct group *group = table_item(&novelty->archive->groups, cell->group);
    enum tier tier = novelty->plan.tiers[cell->group];
    if (tier == TIER_ASIDE) return;
    novelty->worth = fmax(novelty->worth, (tier == TIER_FINE ? 0.125 : 1) / (group->size + 8));
    uint32_t rank = cell->group == plan_grid_group(&novelty->plan) ? 0
                    : tier == TIER_FINE                            ? UINT32_MAX - 1
                                                                   : group->size;
    if (rank >= *best_rank) return;
    *best_rank = rank;
    novelty->emblem = cell;
}

bool novelty_publish(struct novelty *novelty, uint32_t node, uint32_t from_group)
{
    struct archive *archive = novelty->archive;
    uint32_t best_rank = UINT32_MAX;
    bool is_new = false;
    novelty->emblem = novelty->to_sweep[MESH_GRID] = novelty->to_sweep[MESH_FINE] = NULL;
    novelty->worth = 0;
    for (uint32_t i = 0; i < novelty->news_count; i++) {
        const struct news *news = &novelty->news[i];
        uint32_t count = archive->cells.count;
        struct cell *cell = table_add(
            &archive->cells, &(struct cell){.key = news->key, .node = node, .group = news->group});
        if (!cell) {
            archive->is_full = true;
        } else if (archive->cells.count > count) {
            credit(table_item(&archive->groups, news->group), news->group == from_group);
            appraise(novelty, cell, &best_rank);
            is_new |= news->group != novelty->plan.exact.group;
            for (enum mesh mesh = 0; mesh < MESH_COUNT; mesh++)
                if (cell->group == plan_mesh_group(&novelty->plan, mesh))
                    novelty->to_sweep[mesh] = cell;
        } else if (novelty_is_spent(novelty, cell)) {
            cell->node = node;
            cell->renewal_effort = 2 * cell->renewal_effort + cell->effort;
            cell->effort /= 2;
        } else if (archive->nodes[node].depth < archive->nodes[cell->node].depth) {
            cell->node = node;
        }
    }
    return is_new;
}
