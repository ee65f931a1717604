/* The passes. The costly ones come first, so that the last to finish are short. */
#include <string.h>

#include "hunt/check/audit.h"
#include "hunt/check/lua.h"
#include "os/paths.h"

enum { MOST_SEATS = 8, SELDOM_TICKS = 61, FRESH_INSTANCES = 100, FRESH_SINGLETONS = 12 };

#define HISTORY_KINDS \
    (KIND_BIT(KIND_WORLD_WRITE) | KIND_BIT(KIND_HIDDEN_STATE) | KIND_BIT(KIND_INCOMPLETE_SNAPSHOT))

static bool is_wanted(const struct audit *audit, const char *name)
{
    return !audit->only || starts_with(name, audit->only);
}

static void add(struct audit *audit, struct pass pass)
{
    if (is_wanted(audit, pass.name) && audit->pass_count < PASSES_KEPT)
        audit->passes[audit->pass_count++] = pass;
}

static void add_simple(struct audit *audit, const char *name, const char *doing,
                       enum finding_kind kind, struct conditions conditions)
{
    add(audit, (struct pass){name, doing, kind, 0, conditions});
}

static void add_route(struct audit *audit, const char *name, const char *doing, enum route route,
                      uint64_t distance, uint64_t every)
{
    add_simple(audit, name, doing, KIND_HIDDEN_STATE,
               (struct conditions){.route = route, .distance = distance, .every = every});
}

static void skip(struct audit *audit, const char *what, const char *why)
{
    if (!audit->only) result_skip(&audit->result->run.result, what, why);
}

static bool is_program(const struct audit *audit)
{
    return audit->plan.stage->sim.kind == SIM_PROGRAM;
}

static void add_loads(struct audit *audit, uint64_t length)
{
    const struct match_facts *facts = &audit->plan.reel.facts;
    uint64_t every = length / (facts->is_singleton ? FRESH_SINGLETONS : FRESH_INSTANCES) | 1;
    if (!facts->plays_once)
        add_route(audit, "fresh-instance", "after a load into a fresh instance", ROUTE_FRESH, 0,
                  every);
    if (!facts->copies_state && !facts->plays_once)
        add(audit,
            (struct pass){
                "poisoned-load",
                "after a load into memory that held other bytes",
                KIND_UNINITIALISED,
                KIND_BIT(KIND_UNINITIALISED) | HISTORY_KINDS,
                {.route = ROUTE_FRESH, .every = every, .stack_fill = 0xa5, .heap_fill = 0xa5}});
    if (length < 2) return;
    add_route(audit, "late-join", "for a late joiner, in a new process", ROUTE_JOIN, length / 2, 0);
    add(audit, (struct pass){"late-join-elsewhere",
                             "for a late joiner with other addresses",
                             KIND_ADDRESS,
                             KIND_BIT(KIND_ADDRESS) | HISTORY_KINDS,
                             {.route = ROUTE_JOIN,
                              .distance = length / 3 + 1 - (length == 2),
                              .layout = {1, 1, 1, 1}}});
}

static void add_matches(struct audit *audit)
{
    const struct match_facts *facts = &audit->plan.reel.facts;
    if (facts->plays_once)
        skip(audit, "leaks, and what one match leaves to the next",
             "they need SIMCTL_RECORDER_REMATCH");
    else
        add_route(audit, "restart", "when the match starts again in the same world", ROUTE_RESTART,
                  0, 0);
    if (facts->allows_twin)
        add_route(audit, "twin", "beside a second instance", ROUTE_TWIN, 0, 0);
    else if (is_program(audit))
        skip(audit, "a second instance",
             "it needs the `tick` hook, with `init` or SIMCTL_FLAT, and no SIMCTL_SINGLETON");
    if (!facts->plays_once)
        add_route(audit, "second-match", "in a process's second match", ROUTE_SECOND_MATCH, 0, 0);
}

static void add_histories(struct audit *audit)
{
    const struct match_facts *facts = &audit->plan.reel.facts;
    uint64_t length = audit->plan.last_tick - facts->first_tick;
    if (length == 0) return;
    if (facts->has_snapshots) {
        add_route(audit, "rollback-8", "after a rollback of 8 ticks", ROUTE_ROLLBACK, 8, 3);
        add_route(audit, "rollback-3", "after a rollback of 3 ticks", ROUTE_ROLLBACK, 3, 2);
        add_route(audit, "rollback-1", "after a rollback of 1 tick", ROUTE_ROLLBACK, 1, 1);
        if (length > 127)
            add_route(audit, "rollback-127", "after a rollback of 127 ticks", ROUTE_ROLLBACK, 127,
                      127);
        add_route(audit, "rollback-all", "after a rollback to the start", ROUTE_ROLLBACK, length,
                  length);
    } else {
        skip(audit, "rollbacks and the late joiner",
             is_program(audit) ? "they need SIMCTL_FLAT, or the `save` and `load` hooks"
                               : "they need the `save` and `load` hooks");
    }
    add_matches(audit);
    if (facts->has_snapshots) add_loads(audit, length);
}

static void add_drawing(struct audit *audit)
{
    if (audit->plan.reel.facts.has_draw) {
        add_simple(audit, "draw", "when `draw` runs between ticks", KIND_PRESENTATION,
                   (struct conditions){.draws = true});
        add(audit, (struct pass){"draw-seated",
                                 "when `draw` runs for a local player",
                                 KIND_PRESENTATION,
                                 KIND_BIT(KIND_PRESENTATION) | KIND_BIT(KIND_SEAT),
                                 {.draws = true, .has_seat = true}});
    } else {
        skip(audit, "drawing between ticks", "it needs the `draw` hook");
    }
}

static void add_hooks(struct audit *audit)
{
    const struct match_facts *facts = &audit->plan.reel.facts;
    if (facts->has_queries)
        add_simple(audit, "queries", "when `bot`, `invariant` and `accepts` run between ticks",
                   KIND_PRESENTATION, (struct conditions){.queries = true});
    if (facts->has_save)
        add_simple(audit, "save", "when `save` runs between ticks", KIND_SAVE_MUTATES,
                   (struct conditions){.saves = true});
    if (facts->form == FORM_SAVED)
        add(audit, (struct pass){"save-seldom",
                                 "when `save` runs less often",
                                 KIND_SAVE_MUTATES,
                                 KIND_BIT(KIND_SAVE_MUTATES),
                                 {.hashes_every = SELDOM_TICKS}});
    if (facts->form == FORM_DESCRIBED)
        add_simple(audit, "describe-seldom", "when `describe` runs less often", KIND_PRESENTATION,
                   (struct conditions){.hashes_every = SELDOM_TICKS});
}

/* With nothing called, other answers would only repeat the baseline. */
static void add_answers(struct audit *audit)
{
    static const char *const names[2][OTHER_ANSWERS] = {{"answers-1", "answers-2", "answers-3"},
                                                        {"cores-1", "cores-8", "cores-2"}};
    const struct outcome *baseline = &audit->baseline.outcome;
    bool is_called[2] = {false, false};
    for (size_t i = 0; i < baseline->site_count; i++)
        is_called[baseline->sites[i].function >= IMPURE_FIRST_CORE_COUNT] = true;
    for (int is_cores = 0; is_cores < 2; is_cores++) {
        for (int answer = 1; is_called[is_cores] && answer <= OTHER_ANSWERS; answer++) {
            struct conditions conditions = {0};
            for (int i = 0; i < IMPURE_COUNT; i++)
                if ((i >= IMPURE_FIRST_CORE_COUNT) == is_cores)
                    conditions.answers[i] = (uint8_t)answer;
            add_simple(audit, names[is_cores][answer - 1], "when impure calls answer otherwise",
                       KIND_IMPURE_CALL, conditions);
        }
    }
}

/* What ordinary answers seldom reach: a rare roll of the dice, or a budget of time that runs out.
 */
static void add_extreme(struct audit *audit, const char *name, uint8_t answer, enum impure first,
                        enum impure last)
{
    const struct outcome *baseline = &audit->baseline.outcome;
    struct conditions conditions = {0};
    bool is_called = false;
    memset(conditions.answers + first, answer, last - first + 1);
    for (size_t i = 0; i < baseline->site_count; i++)
        is_called = is_called || conditions.answers[baseline->sites[i].function];
    if (is_called)
        add_simple(audit, name, "when impure calls give extreme answers", KIND_IMPURE_CALL,
                   conditions);
}

static void add_surroundings(struct audit *audit)
{
    static const char *const seats[MOST_SEATS] = {"seat-0", "seat-1", "seat-2", "seat-3",
                                                  "seat-4", "seat-5", "seat-6", "seat-7"};
    static const char *const elsewhere = "at other addresses";
    static const char *const poisoned = "when unset memory holds other bytes";
    uint32_t players = audit->plan.match.players;
    add_simple(audit, "poison-1", poisoned, KIND_UNINITIALISED,
               (struct conditions){.stack_fill = 0xa5, .heap_fill = 0xa5});
    add_simple(audit, "poison-2", poisoned, KIND_UNINITIALISED,
               (struct conditions){.stack_fill = 0x5a, .heap_fill = 0x5a});
    add_simple(audit, "addresses-1", elsewhere, KIND_ADDRESS,
               (struct conditions){.layout = {1, 1, 1, 1}});
    add_simple(audit, "addresses-2", elsewhere, KIND_ADDRESS,
               (struct conditions){.layout = {2, 2, 2, 2}});
    if (audit->baseline.outcome.allocations > 2)
        add_simple(audit, "addresses-3", elsewhere, KIND_ADDRESS,
                   (struct conditions){.layout = {3, 3, 3, 3}});
    if (audit->plan.stage->sim.kind == SIM_BUILTIN)
        skip(audit, "another address for the game's code", "it is built in, and not a module");
    for (uint32_t seat = 0; seat < players && seat < MOST_SEATS; seat++) {
        bool stands_for_last = seat == MOST_SEATS - 1 && players > MOST_SEATS;
        add_simple(audit, stands_for_last ? "seat-last" : seats[seat], "for a local player",
                   KIND_SEAT,
                   (struct conditions){.has_seat = true,
                                       .seat = (int32_t)(stands_for_last ? players - 1 : seat)});
    }
    add_simple(audit, "locale", "in a locale with a decimal comma", KIND_LOCALE,
               (struct conditions){.other_locale = true});
    add_simple(audit, "fp-mode", "when the floating-point mode is not put back", KIND_FP_MODE,
               (struct conditions){.keeps_fp_mode = true});
    add_simple(audit, "fresh-process",
               is_program(audit) ? "when the game starts at other addresses"
                                 : "when simctl is started anew",
               KIND_ADDRESS, (struct conditions){.program = PROGRAM_NEW});
    add_simple(audit, "repeat", "between two runs that are alike in all that simctl controls",
               KIND_UNEXPLAINED, (struct conditions){0});
}

void passes_list(struct audit *audit, const char *only)
{
    static const char *const reordered = "when the game's threads run in another order";
    audit->only = only;
    add_drawing(audit);
    add_histories(audit);
    if (audit->baseline.outcome.threads > 0) {
        add_simple(audit, "threads-jittered", reordered, KIND_RACE,
                   (struct conditions){.thread_order = THREADS_JITTERED});
        add_simple(audit, "threads-reversed", reordered, KIND_RACE,
                   (struct conditions){.thread_order = THREADS_REVERSED});
    }
    add_hooks(audit);
    lua_passes_list(audit, add);
    add_answers(audit);
    add_extreme(audit, "answers-lowest", ANSWER_LOWEST, IMPURE_FIRST_GENERATOR,
                IMPURE_LAST_GENERATOR);
    add_extreme(audit, "answers-highest", ANSWER_HIGHEST, IMPURE_FIRST_GENERATOR,
                IMPURE_LAST_GENERATOR);
    add_extreme(audit, "answers-jumping", ANSWER_JUMPING, IMPURE_TIME, IMPURE_LAST_CLOCK);
    add_surroundings(audit);
}
