#include "explore/crew.h"

#include "base/hash.h"
#include "base/random.h"
#include "base/text.h"
#include "explore/triage.h"
#include "explore/walker.h"

/* Once a hang has been seen, waiting in full for each repeat is waste. */
#define KNOWN_HANG_S 0.25

enum {
    MOST_REPORTS = 3,   /* of one failure that no fresh process confirms */
    WALL_DEATHS = 3,    /* at one tick that nothing has survived, before trips stop short of it */
    DEATH_PICKS = 64,   /* what a death counts as, against the group that led to it */
    DEATH_EFFORT = 512, /* and against the cell */
    HANG_REPEATS = 64   /* how many repeated crashes a repeated hang counts as */
};

void crew_learn_from_death(struct crew *crew, const struct post *post)
{
    struct search *search = &crew->search;
    struct archive *archive = search->archive;
    const struct desk *desk = post->desk;
    uint32_t tick = (uint32_t)crew->run.result.tick;
    if (desk->cell) {
        cell_charge(desk->cell, DEATH_EFFORT);
        ((struct group *)table_item(&archive->groups, desk->cell->group))->dry_picks += DEATH_PICKS;
    }
    if (desk->style == PLAY_UNSEEN && desk->unseen_node != ROOT_NODE)
        archive->nodes[desk->unseen_node].dead_end = true;
    if (desk->style == PLAY_MARATHON && random_below(&post->desk->random, 4) == 0)
        archive->marathon = ROOT_NODE;
    if (tick <= 1 || tick <= desk->deepest) return;
    crew->wall_deaths = tick == crew->wall_tick ? crew->wall_deaths + 1 : 1;
    crew->wall_tick = tick;
    if (crew->wall_deaths < WALL_DEATHS) return;
    struct desk *leader = post->is_twin ? post[-1].desk : post->desk;
    leader->horizon = tick - 1;
    leader->horizon_until_ticks = 4 * leader->ticks;
}

/* Counts a report of a failure. Returns whether it is settled that it needs no further look. */
static bool is_settled(struct archive *archive, uint64_t key, struct known **known)
{
    *known = archive_item(archive, &archive->known, &(struct known){.key = key});
    if (!*known || (*known)->settled) return true;
    (*known)->settled = ++(*known)->reports >= MOST_REPORTS;
    return false;
}

uint64_t crew_stack_key(const struct child *child, const struct post *post)
{
    const struct last_words *words = &child->watch->last_words;
    if (child->hung || words->count == 0 || words->count > STACK_FRAMES_KEPT) return 0;
    uint64_t key = key_of(rule_key(child->watch->result.problem.message), post->is_twin);
    key = hash_bytes_seeded(&words->lua_stack, sizeof words->lua_stack,
                            key_of(key, (uint32_t)child->status));
    return hash_bytes_seeded(words->addresses, words->count * sizeof *words->addresses, key);
}

bool crew_is_old_stack(const struct crew *crew, uint64_t stack)
{
    for (uint32_t i = 0; stack != 0 && i < STACKS_KEPT; i++)
        if (crew->old_stacks[i] == stack) return true;
    return false;
}

static bool count_repeat(struct crew *crew, uint64_t stack)
{
    if (stack != 0 && !crew_is_old_stack(crew, stack))
        crew->old_stacks[crew->old_stack_count++ % STACKS_KEPT] = stack;
    crew->search.exploration->repeats++;
    crew->repeat_cost += crew->bug.kind == BUG_HANG ? HANG_REPEATS : 1;
    return true;
}

bool crew_look_into(struct crew *crew, const struct post *post, bool died, uint64_t stack)
{
    static const char *const doubts[] = {
        [ALARM_INVARIANT] = "a state broke an invariant during the search",
        [ALARM_ROLLBACK] = "a state did not survive a rollback during the search",
        [ALARM_BUILDS_DIFFER] = "the builds differed during the search"};
    struct search *search = &crew->search;
    const struct desk *desk = post->desk;
    struct suspicion suspicion = {.side = post->is_twin, .what = doubts[desk->alarm]};
    struct known *known = NULL;
    size_t rows_size = desk->trail_size;
    char what[MESSAGE_SIZE] = "";
    if (died) {
        text_append(what, sizeof what, "the search met %s", crew->bug.subject);
        bool was_hurried = crew->bug.kind == BUG_HANG && crew->timeout_s != search->def->timeout_s;
        suspicion.what = was_hurried ? NULL : what;
        if (crew_is_old_stack(crew, stack) || triage_knows(search, &crew->bug) ||
            is_settled(search->archive, crew->bug.key, &known))
            return count_repeat(crew, stack);
        if (crew->run.death.hook == HOOK_ACCEPTS) rows_size += desk->question_size;
    } else if (desk->alarm == ALARM_INVARIANT) {
        crew->bug = (struct bug){.kind = BUG_INVARIANT, .key = desk->alarm_key};
        if (is_settled(search->archive, desk->alarm_key, &known)) return true;
        if (triage_knows(search, &crew->bug)) return known->settled = true;
    } else {
        if (desk->alarm == ALARM_ROLLBACK && search->orders->trusts_rollback) return true;
        suspicion.witness = desk->alarm == ALARM_ROLLBACK ? WITNESS_CHECK : WITNESS_COMPARE;
    }
    bool confirmed = false;
    uint32_t bugs_before = search->exploration->bug_count;
    bool ok = (archive_route(search->archive, desk->start, &suspicion.rows) &&
               buffer_append(&suspicion.rows, desk->trail, rows_size)) ||
              FAIL_MEMORY(&search->result->problem);
    ok = ok && triage_suspicion(search, &suspicion, &confirmed);
    buffer_free(&suspicion.rows);
    /* What only `check` shows has another key there. */
    const struct exploration *exploration = search->exploration;
    if (died && known && exploration->bug_count > bugs_before &&
        exploration->bugs[bugs_before].witness == WITNESS_CHECK)
        known->settled = true;
    if (died && crew->bug.kind == BUG_HANG)
        crew->timeout_s = confirmed && search->def->timeout_s > KNOWN_HANG_S
                              ? KNOWN_HANG_S
                              : search->def->timeout_s;
    return ok;
}
