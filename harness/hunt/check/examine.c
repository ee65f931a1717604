/* Looks into the passes that differed, in an order that lets each cause be found once. */
#include <inttypes.h>
#include <string.h>

#include "hunt/check/audit.h"
#include "hunt/check/lua.h"

/* Only some states were looked at, so the first that differs is still to be found. */
static struct trial earliest_unobserved(struct audit *audit, struct trial witness)
{
    uint64_t good = 1;
    uint64_t bad = witness.tick - audit->plan.reel.facts.first_tick;
    while (!witness.died && bad > good + 1) {
        struct conditions conditions = witness.conditions;
        conditions.hashes_every = good + (bad - good) / 2;
        struct trial trial = trial_try(audit, &conditions, 1);
        *(trial.differs ? &bad : &good) = conditions.hashes_every;
        if (trial.differs) witness = trial;
    }
    return witness;
}

static void examine(struct audit *audit, const struct pass *pass, const struct trial *first)
{
    struct conditions conditions = pass->conditions;
    conditions.saves_aside = audit->kinds & KIND_BIT(KIND_SAVE_MUTATES);
    audit->status = pass->name;
    if (audit->kinds & pass->unless_kinds || first->tick > audit->plan.last_tick) return;
    /* A `save` that dies by itself does so under any other conditions too. */
    if (conditions.saves_aside && first->died && first->death_hook == HOOK_SAVE) return;
    if (lua_examine(audit, pass, first)) return;
    if (conditions.program != PROGRAM_SAME) {
        blame_new_program(audit, pass, first);
        return;
    }
    if (pass->kind == KIND_HIDDEN_STATE) {
        examine_history(audit, pass, conditions);
        return;
    }
    /* A run that need not come again is taken as it is. The others had no filled stack. */
    bool is_chance = pass->kind == KIND_RACE || pass->kind == KIND_UNEXPLAINED;
    struct trial witness = *first;
    if (first->conditions.skips_stack_fill || conditions.saves_aside) {
        witness = trial_try(audit, &conditions, 0);
        if (!witness.differs &&
            !(audit->kinds & (KIND_BIT(KIND_UNINITIALISED) | KIND_BIT(KIND_SAVE_MUTATES))))
            witness = *first;
    }
    if (witness.differs && conditions.route == ROUTE_JOIN) {
        /* It may be this tick to join at that matters, and not the addresses. */
        struct pass in_place = *pass;
        in_place.doing = "for a late joiner, in a new process";
        memset(conditions.layout, 0, sizeof conditions.layout);
        examine_history(audit, &in_place, conditions);
        if (audit->kinds & (pass->unless_kinds | KIND_BIT(KIND_SAVE_MUTATES))) return;
    }
    if (!witness.differs || (!is_chance && !is_reproducible(audit, pass, &witness))) return;
    if (conditions.hashes_every) witness = earliest_unobserved(audit, witness);
    blame_pass(audit, pass, &witness);
}

/* What can spoil other passes comes first, and a pass that varies two things last. */
static int rank_of(const struct pass *pass)
{
    static const int ranks[KIND_COUNT] = {
        [KIND_UNEXPLAINED] = 1, [KIND_RACE] = 0,           [KIND_UNINITIALISED] = 2,
        [KIND_IMPURE_CALL] = 3, [KIND_ADDRESS] = 4,        [KIND_SEAT] = 5,
        [KIND_LOCALE] = 5,      [KIND_PRESENTATION] = 5,   [KIND_SAVE_MUTATES] = 5,
        [KIND_FP_MODE] = 5,     [KIND_HIDDEN_STATE] = 7,   [KIND_COLLECTOR] = 0,
        [KIND_JIT] = 2,         [KIND_ITERATION_ORDER] = 3};
    if (pass->conditions.program != PROGRAM_SAME) return 9;
    if (!pass->unless_kinds) return ranks[pass->kind];
    return pass->conditions.route == ROUTE_STRAIGHT ? 6 : 8;
}

static size_t next_pass(const struct audit *audit, const bool *is_done)
{
    size_t best = audit->pass_count;
    for (size_t i = 0; i < audit->pass_count; i++) {
        if (is_done[i] || !audit->trials[i].differs) continue;
        int order = best == audit->pass_count
                        ? -1
                        : rank_of(&audit->passes[i]) - rank_of(&audit->passes[best]);
        if (order < 0 || (order == 0 && audit->trials[i].tick < audit->trials[best].tick)) best = i;
    }
    return best;
}

/* A mode that only `draw`, `save` or `load` changes was put back in their passes. */
static void examine_other_fp_changes(struct audit *audit)
{
    const struct trial *changer = NULL;
    for (size_t i = 0; i < audit->pass_count && !(audit->kinds & KIND_BIT(KIND_FP_MODE)); i++) {
        const struct trial *trial = &audit->trials[i];
        const struct fp_change *change = &trial->outcome.fp_change;
        if (change->call == 0 || trial->differs) continue;
        if (changer && change->hook == changer->outcome.fp_change.hook) continue;
        changer = trial;
        struct pass pass = audit->passes[i];
        pass.kind = KIND_FP_MODE;
        pass.conditions.keeps_fp_mode = true;
        struct trial witness = trial_try(audit, &pass.conditions, 0);
        if (witness.differs && is_reproducible(audit, &pass, &witness))
            blame_pass(audit, &pass, &witness);
    }
    if (changer && !(audit->kinds & KIND_BIT(KIND_FP_MODE)))
        result_note(&audit->result->run.result,
                    "the game leaves the floating-point mode changed from tick %" PRIu64
                    "; no state differed for it, but the code around the game will feel it",
                    changer->outcome.fp_change.tick);
}

/* A game may count on a clock never going back, as the baseline's does in a rollback. So where
 * clocks have proved not to matter, a pass that died is given the real ones. */
static void free_harmless_clocks(struct audit *audit)
{
    const struct trial *witnesses = BUFFER_ITEMS(audit->impure_witnesses, struct trial);
    if (audit->def->only) return;
    for (size_t i = 0; i < BUFFER_COUNT(audit->impure_witnesses, struct trial); i++)
        for (int function = 0; function <= IMPURE_LAST_CLOCK; function++)
            if (witnesses[i].conditions.answers[function]) return;
    for (int function = 0; function <= IMPURE_LAST_CLOCK; function++)
        audit->usual_answers[function] = ANSWER_REAL;
    for (size_t i = 0; i < audit->pass_count; i++) {
        struct trial *trial = &audit->trials[i];
        bool read_clock = false;
        for (uint32_t site = 0; site < trial->outcome.site_count; site++)
            read_clock = read_clock || trial->outcome.sites[site].function <= IMPURE_LAST_CLOCK;
        if (trial->died && read_clock && trial->conditions.route != ROUTE_STRAIGHT)
            *trial = trial_try(audit, &trial->conditions, 0);
    }
}

void examine_passes(struct audit *audit)
{
    bool is_done[PASSES_KEPT] = {false};
    bool clocks_are_settled = false;
    for (size_t i = 0; (i = next_pass(audit, is_done)) < audit->pass_count && !audit->has_failed;) {
        if (audit->passes[i].conditions.route != ROUTE_STRAIGHT && !clocks_are_settled) {
            free_harmless_clocks(audit);
            clocks_are_settled = true;
            continue;
        }
        is_done[i] = true;
        examine(audit, &audit->passes[i], &audit->trials[i]);
    }
    examine_other_fp_changes(audit);
}
