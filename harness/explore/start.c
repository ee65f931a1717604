#include "explore/start.h"

enum {
    NEAR_TICKS = 32,
    NEARER_TRIES = 16,
    MOST_EFFORT = 32,
    ELSEWHERE_ONE_IN = 32,
    OLDEST_PERCENT = 30
};

bool starter_open(struct starter *starter, const struct post *post, const struct novelty *novelty,
                  bool has_snapshots)
{
    starter->archive = post->archive;
    starter->desk = post->desk;
    starter->novelty = novelty;
    starter->has_snapshots = has_snapshots;
    return rosters_open(&starter->rosters, post->archive, post->snapshots_size / 2);
}

void starter_free(struct starter *starter)
{
    choice_free(&starter->choice);
    rosters_free(&starter->rosters);
    for (enum mesh mesh = 0; mesh < MESH_COUNT; mesh++) agenda_free(&starter->agendas[mesh]);
}

static uint32_t below(const struct starter *starter, uint64_t bound)
{
    return (uint32_t)random_below(&starter->desk->random, bound);
}

static struct cell *any_cell(struct starter *starter)
{
    const struct plan *plan = &starter->novelty->plan;
    uint64_t *random = &starter->desk->random;
    struct cell *cell = NULL;
    if (below(starter, 100) < (plan->glides ? 88 : 60))
        cell = choice_neglected(&starter->choice, starter->archive, plan, random);
    return cell ? cell : choice_pick(&starter->choice, starter->archive, plan, random);
}

/* With no snapshots, each visit costs the whole way there. A far cell is mostly passed up for a
 * nearer one, from which a shorter way to it may be found. */
static struct cell *near_cell(struct starter *starter)
{
    const struct plan *plan = &starter->novelty->plan;
    uint64_t *random = &starter->desk->random;
    struct cell *cell = choice_pick(&starter->choice, starter->archive, plan, random);
    for (uint32_t i = 0; cell && i < NEARER_TRIES; i++) {
        if (below(starter, starter->archive->nodes[cell->node].depth) < NEAR_TICKS) break;
        cell = choice_pick(&starter->choice, starter->archive, plan, random);
    }
    return cell;
}

/* On a grid, most cells are soon done with, so the freshest of a few is taken. */
static void choose_entry(struct starter *starter)
{
    const struct plan *plan = &starter->novelty->plan;
    struct desk *desk = starter->desk;
    for (uint32_t tries = plan->whole.count > 0 ? 4 : 1; tries > 0; tries--) {
        struct cell *cell = any_cell(starter);
        if (!cell) continue;
        struct cell *entry =
            below(starter, 20) == 0
                ? cell
                : rosters_pick(&starter->rosters, starter->archive, plan, cell, &desk->random);
        if (starter->entry &&
            roster_wear(&starter->rosters, starter->archive, plan, entry) >=
                roster_wear(&starter->rosters, starter->archive, plan, starter->entry))
            continue;
        desk->cell = cell;
        starter->entry = entry;
    }
}

uint32_t starter_back_up(const struct starter *starter, uint32_t node)
{
    const struct node *nodes = starter->archive->nodes;
    uint32_t depth = nodes[node].depth;
    uint32_t ticks = 1 + below(starter, 2u << below(starter, 7));
    while (node != ROOT_NODE && depth - nodes[node].depth < ticks) node = nodes[node].parent;
    return node;
}

/* From a node that has only ever led to a setback, it goes back to where there may still be time to
 * act. Now and then it goes back from any. */
static uint32_t rewind_from(const struct starter *starter, uint32_t node)
{
    const struct node *nodes = starter->archive->nodes;
    uint32_t life = below(starter, 10) > 0 ? below(starter, LONGEST_LIFE * 5 / 4) : 0;
    while (nodes[node].is_doomed && nodes[node].life < life) node = nodes[node].parent;
    return below(starter, 10) > 0 ? node : starter_back_up(starter, node);
}

uint32_t starter_choose(struct starter *starter)
{
    struct desk *desk = starter->desk;
    desk->cell = starter->entry = NULL;
    if (below(starter, ELSEWHERE_ONE_IN) == 0)
        return starter->has_snapshots && below(starter, 2) ? starter->archive->marathon : ROOT_NODE;
    if (!starter->has_snapshots) desk->cell = near_cell(starter);
    if (desk->cell) return desk->cell->node;
    choose_entry(starter);
    return starter->entry ? rewind_from(starter, starter->entry->node) : ROOT_NODE;
}

/* Surprise leads astray in some games, and age gets everywhere in the end. */
struct cell *starter_unswept(struct starter *starter, enum mesh mesh)
{
    struct agenda *agenda = &starter->agendas[mesh];
    uint32_t group = plan_mesh_group(&starter->novelty->plan, mesh);
    struct cell *oldest = agenda_oldest(agenda, starter->archive, group);
    if (!oldest || below(starter, 100) < OLDEST_PERCENT) return oldest;
    struct cell *surprising = agenda_most_surprising(agenda, starter->archive, group);
    return surprising ? surprising : oldest;
}

void starter_charge(struct starter *starter, const struct landmarks *landmarks, uint32_t ticks)
{
    struct table *cells = &starter->archive->cells;
    struct cell *cell = starter->desk->cell;
    struct cell *entry = starter->entry;
    uint32_t effort = ticks < MOST_EFFORT ? ticks : MOST_EFFORT;
    for (uint32_t i = 0; i < landmarks->count; i++)
        cell_charge(table_item(cells, landmarks->cells[i]), effort);
    if (cell) cell_charge(cell, effort);
    if (entry && entry != cell) cell_charge(entry, effort);
    if (entry) rosters_rate(&starter->rosters, table_number(cells, entry), landmarks);
    starter->entry = NULL;
}

void starter_enrol(struct starter *starter)
{
    const struct novelty *novelty = starter->novelty;
    const struct table *cells = &starter->archive->cells;
    struct landmarks landmarks;
    if (!novelty->emblem) return;
    uint32_t emblem = table_number(cells, novelty->emblem);
    novelty_landmarks(novelty, &landmarks);
    rosters_enrol(&starter->rosters, emblem, &landmarks);
    for (enum mesh mesh = 0; mesh < MESH_COUNT; mesh++)
        if (novelty->to_sweep[mesh])
            agenda_add(&starter->agendas[mesh], table_number(cells, novelty->to_sweep[mesh]),
                       starter->rosters.surprises[emblem]);
}
