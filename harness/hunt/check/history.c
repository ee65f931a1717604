/* Explains a state that depends on how it was reached: by a rollback, a load, or after another
 * match. The cause is the least memory that, taken along with the snapshot, ends the difference. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "hunt/check/audit.h"
#include "hunt/check/lua.h"

enum {
    MOST_CAUSES = 16,
    MOST_SINGLES = 48,
    SMALL_GROUP = 12,
    MOST_ASIDE_SAVES = 64,
    NAMES_SHOWN = 4
};

struct inquiry {
    struct audit *audit;
    const struct pass *pass;
    struct conditions conditions; /* with what is known to be guilty carried */
    struct trial witness;
    bool *carried; /* room for one experiment */
    struct store_range world_change;
    size_t *group; /* suspects that may be the cause, and in the end those that are */
    size_t count;
};

/* Carries the group, but for the `gap` members from `from` on. */
static struct trial try_without(struct inquiry *inquiry, size_t from, size_t gap)
{
    struct conditions conditions = inquiry->conditions;
    memcpy(inquiry->carried, inquiry->audit->guilty, inquiry->audit->plan.suspect_count);
    for (size_t i = 0; i < inquiry->count; i++)
        if (i < from || i >= from + gap) inquiry->carried[inquiry->group[i]] = true;
    conditions.carried = inquiry->carried;
    return trial_try(inquiry->audit, &conditions, inquiry->witness.step);
}

static bool cures_without(struct inquiry *inquiry, size_t from, size_t gap)
{
    struct trial trial = try_without(inquiry, from, gap);
    return !trial.differs && trial.outcome.excuse == EXCUSE_NONE;
}

/* Only what has changed since the snapshot can be to blame. The instance comes last, since it is
 * the least specific answer. */
static void list_changed(struct inquiry *inquiry)
{
    struct audit *audit = inquiry->audit;
    size_t count = audit->plan.suspect_count;
    bool *changed = shared_memory(count);
    inquiry->count = 0;
    if (!changed) return;
    struct trial trial = {.conditions = inquiry->conditions,
                          .questions = {.last_step = inquiry->witness.step, .changed = changed}};
    memset(inquiry->carried, true, count);
    trial.conditions.carried = inquiry->carried;
    trial.conditions.put_back = audit->guilty;
    trials_run(audit, &trial, 1);
    inquiry->world_change = trial.outcome.world_change;
    for (size_t i = 0; i < count; i++)
        if (changed[i] && !audit->guilty[i] && i != SUSPECT_INSTANCE)
            inquiry->group[inquiry->count++] = i;
    if (changed[SUSPECT_INSTANCE] && !audit->guilty[SUSPECT_INSTANCE])
        inquiry->group[inquiry->count++] = SUSPECT_INSTANCE;
    shared_memory_free(changed, count);
}

static bool find_single_cause(struct inquiry *inquiry)
{
    struct inquiry single = *inquiry;
    single.count = 1;
    for (size_t i = 0; i < inquiry->count; i++) {
        single.group = &inquiry->group[i];
        if (!cures_without(&single, 0, 0)) continue;
        inquiry->group[0] = inquiry->group[i];
        inquiry->count = 1;
        return true;
    }
    return false;
}

static bool drop_if_needless(struct inquiry *inquiry, size_t from, size_t gap)
{
    if (gap >= inquiry->count || !cures_without(inquiry, from, gap)) return false;
    memmove(inquiry->group + from, inquiry->group + from + gap,
            (inquiry->count - from - gap) * sizeof *inquiry->group);
    inquiry->count -= gap;
    return true;
}

/* Neighbours are dropped together too: an innocent cache's key and value cannot go one by one. */
static void shrink_group(struct inquiry *inquiry)
{
    for (size_t before = SIZE_MAX; inquiry->count < before;) {
        before = inquiry->count;
        for (size_t gap = before / 2; gap > 0 && before > SMALL_GROUP; gap /= 2)
            for (size_t end = inquiry->count; end >= gap; end -= gap)
                drop_if_needless(inquiry, end - gap, gap);
        for (size_t gap = 1; gap < inquiry->count && before <= SMALL_GROUP; gap++)
            for (size_t end = inquiry->count; end >= gap;)
                end -= drop_if_needless(inquiry, end - gap, gap) ? gap : 1;
    }
}

static bool find_cause(struct inquiry *inquiry)
{
    list_changed(inquiry);
    if (inquiry->count <= MOST_SINGLES && find_single_cause(inquiry)) return true;
    if (inquiry->count > 1 && cures_without(inquiry, 0, 0)) {
        shrink_group(inquiry);
        return true;
    }
    /* Putting everything back can upset a library, or a pool of threads. */
    return inquiry->count > MOST_SINGLES && inquiry->count <= 16 * MOST_SINGLES &&
           find_single_cause(inquiry);
}

static void blame_variables(struct inquiry *inquiry, const size_t *members, size_t count,
                            const struct trial *witness, struct finding *finding)
{
    struct audit *audit = inquiry->audit;
    const struct suspect *first = NULL;
    size_t named = 0;
    bool is_placed = false;
    *finding->subject = '\0';
    for (size_t i = 0; i < count; i++) {
        const struct suspect *suspect = &audit->plan.suspects[members[i]];
        const char *name = suspect->declared.function;
        bool is_new = members[i] >= FIRST_VARIABLE;
        for (size_t j = 0; j < i; j++)
            if (strcmp(audit->plan.suspects[members[j]].declared.function, name) == 0)
                is_new = false;
        if (is_new && named++ < NAMES_SHOWN)
            text_append(finding->subject, sizeof finding->subject, "%s%s", first ? ", " : "", name);
        if (is_new && !first) first = suspect;
        if (!is_new || is_placed || named > NAMES_SHOWN) continue;
        is_placed = finding_place_at_variable(audit, finding, witness, suspect);
    }
    if (!first) return;
    if (named > NAMES_SHOWN)
        text_append(finding->subject, sizeof finding->subject, " and %zu more",
                    named - NAMES_SHOWN);
    if (!is_placed) {
        finding->place = first->declared;
        *finding->place.function = '\0';
    }
    finding->kind = KIND_HIDDEN_STATE;
    finding_explain(finding, inquiry->pass->doing, ", unless the %s `%s` is put back too",
                    first->is_thread_local ? "thread-local" : "variable", finding->subject);
}

/* A load may move what it makes, and ticks that run again find the heap as they left it. A game
 * that goes by addresses differs for that alone. */
static bool may_be_addresses(struct audit *audit, bool heap_has_moved)
{
    if (!audit->heap_address_matters || !heap_has_moved) return false;
    if (!audit->has_skipped_loads)
        result_skip(&audit->result->run.result,
                    "the rest of the rollbacks, loads and second matches",
                    "they move the heap, which this game depends on; check again once it does not");
    audit->has_skipped_loads = true;
    return true;
}

/* Lua shows an address only through a call. */
static bool is_echo_of_address(const struct audit *audit, const struct finding *finding)
{
    unsigned kind = KIND_BIT(audit_is_of_lua(audit) ? KIND_IMPURE_CALL : KIND_ADDRESS);
    return finding_is_echo(audit, finding, kind, false);
}

static void blame(struct inquiry *inquiry, const size_t *members, size_t count,
                  const struct trial *witness, struct finding *finding)
{
    struct audit *audit = inquiry->audit;
    bool has_world = false;
    bool has_variable = false;
    for (size_t i = 0; i < count; i++) {
        if (members[i] != SUSPECT_INSTANCE && holds_impure_answer(audit, members[i])) return;
        has_world = has_world || audit->plan.suspects[members[i]].is_world;
        has_variable = has_variable || members[i] >= FIRST_VARIABLE;
    }
    /* What a `save` that changes the state has written is the changed state. */
    unsigned sources =
        KIND_BIT(KIND_RACE) | (has_world || has_variable ? 0 : KIND_BIT(KIND_SAVE_MUTATES));
    if (finding_is_echo(audit, finding, sources, false)) return;
    bool is_instance = !has_world && !has_variable;
    bool is_echo = is_echo_of_address(audit, finding);
    /* A load that only frees moves the heap too, for what the ticks then allocate again. */
    if ((is_instance || is_echo) &&
        may_be_addresses(audit, witness->outcome.allocates_on_load || (is_instance && is_echo)))
        return;
    if (has_world) {
        finding->kind = KIND_WORLD_WRITE;
        finding_explain(finding, inquiry->pass->doing, "%s", ", unless the world is put back too");
        if (!finding_place_at_store(audit, finding, witness, inquiry->world_change))
            finding_place_at_field(audit, finding, witness);
    } else if (has_variable) {
        blame_variables(inquiry, members, count, witness, finding);
    } else {
        finding->kind = KIND_INCOMPLETE_SNAPSHOT;
        finding_explain(finding, inquiry->pass->doing,
                        ", since the instance holds something that %s",
                        audit->plan.reel.facts.copies_state ? "a copy of its struct only points to"
                                                            : "`save` and `load` leave out");
        finding_place_at_field(audit, finding, witness);
    }
    finding_add(audit, finding);
}

/* Members that spoil the same field are one cause. Others only happened to show together. */
static void blame_group(struct inquiry *inquiry)
{
    struct audit *audit = inquiry->audit;
    size_t count = inquiry->count;
    bool is_small = count > 0 && count <= SMALL_GROUP;
    struct finding *findings = is_small ? calloc(count, sizeof *findings) : NULL;
    struct trial *trials = findings ? calloc(count, sizeof *trials) : NULL;
    bool *carried = trials ? calloc(count, audit->plan.suspect_count) : NULL;
    if (count == 1 || !carried) {
        struct finding finding = finding_of(audit, inquiry->pass, &inquiry->witness);
        blame(inquiry, inquiry->group, count, &inquiry->witness, &finding);
        count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        trials[i] = try_without(inquiry, i, 1);
        trials[i].conditions.carried = memcpy(carried + i * audit->plan.suspect_count,
                                              inquiry->carried, audit->plan.suspect_count);
        if (!trials[i].differs) trials[i] = inquiry->witness;
        findings[i] = finding_of(audit, inquiry->pass, &trials[i]);
    }
    bool is_blamed[SMALL_GROUP] = {false};
    for (size_t i = 0; i < count; i++) {
        size_t members[SMALL_GROUP];
        size_t member_count = 0;
        for (size_t j = i; j < count && !is_blamed[i]; j++) {
            if (j > i && (is_blamed[j] || !findings_overlap(&findings[i], &findings[j]))) continue;
            members[member_count++] = inquiry->group[j];
            is_blamed[j] = j > i;
        }
        if (member_count > 0) blame(inquiry, members, member_count, &trials[i], &findings[i]);
    }
    free(findings);
    free(trials);
    free(carried);
}

static void blame_nothing(struct inquiry *inquiry)
{
    struct audit *audit = inquiry->audit;
    const unsigned earlier = KIND_BIT(KIND_UNINITIALISED) | KIND_BIT(KIND_RACE) |
                             KIND_BIT(KIND_UNEXPLAINED) | KIND_BIT(KIND_INCOMPLETE_SNAPSHOT) |
                             KIND_BIT(KIND_HIDDEN_STATE) | KIND_BIT(KIND_WORLD_WRITE) |
                             KIND_BIT(KIND_SAVE_MUTATES);
    enum route route = inquiry->conditions.route;
    if (may_be_addresses(audit, inquiry->witness.outcome.allocates_on_load)) return;
    struct finding finding = finding_of(audit, inquiry->pass, &inquiry->witness);
    if (finding_is_echo(audit, &finding, earlier, false) ||
        may_be_addresses(audit, is_echo_of_address(audit, &finding)))
        return;
    /* Where a game saves for itself, what a load fails to bring back is missing from its save. */
    bool loads = route == ROUTE_ROLLBACK || route == ROUTE_FRESH || route == ROUTE_JOIN;
    finding.kind =
        loads && !audit->plan.reel.facts.copies_state ? KIND_INCOMPLETE_SNAPSHOT : KIND_UNEXPLAINED;
    finding_explain(&finding, inquiry->pass->doing, "%s",
                    ", and putting back the game's variables and world does not help");
    finding_place_at_field(audit, &finding, &inquiry->witness);
    lua_explain_history(audit, inquiry->pass, &finding);
    finding_add(audit, &finding);
}

static void find_causes(struct inquiry *inquiry)
{
    struct audit *audit = inquiry->audit;
    size_t count = audit->plan.suspect_count;
    for (int causes = 0; causes < MOST_CAUSES && !audit->has_failed; causes++) {
        inquiry->conditions.carried = memchr(audit->guilty, true, count) ? audit->guilty : NULL;
        inquiry->witness = trial_try(audit, &inquiry->conditions, 0);
        const struct trial *witness = &inquiry->witness;
        /* What was put back may not survive being released. */
        bool died_at_end =
            witness->died && inquiry->conditions.carried &&
            (witness->death_hook == HOOK_RELEASE || witness->death_hook == HOOK_CLOSE);
        if (!witness->differs || died_at_end || !is_reproducible(audit, inquiry->pass, witness))
            return;
        if (!find_cause(inquiry)) {
            blame_nothing(inquiry);
            return;
        }
        audit->kinds |= KIND_BIT(KIND_HIDDEN_STATE);
        blame_group(inquiry);
        for (size_t i = 0; i < inquiry->count; i++) audit->guilty[inquiry->group[i]] = true;
    }
}

void examine_history(struct audit *audit, const struct pass *pass, struct conditions conditions)
{
    if (lua_examine_history(audit, pass, &conditions) || !suspects_list(audit)) return;
    uint64_t least_every =
        (audit->plan.last_tick - audit->plan.reel.facts.first_tick) / MOST_ASIDE_SAVES;
    if (conditions.saves_aside && conditions.every < least_every)
        conditions.every = least_every | 1;
    struct inquiry inquiry = {.audit = audit,
                              .pass = pass,
                              .conditions = conditions,
                              .carried = calloc(audit->plan.suspect_count, sizeof(bool)),
                              .group = calloc(audit->plan.suspect_count, sizeof(size_t))};
    if (inquiry.carried && inquiry.group) find_causes(&inquiry);
    free(inquiry.carried);
    free(inquiry.group);
}
