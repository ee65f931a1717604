/* What a trial holds still or varies: once for its process, and around each call of a hook. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "hunt/check/carry.h"
#include "hunt/check/heap.h"
#include "hunt/check/play.h"
#include "hunt/check/probes.h"

enum { TICK_FILL_SIZE = 64 << 10, DEEP_FILL_SIZE = 1 << 20, DEEP_FILL_EVERY = 64 };

#if defined __x86_64__
_Static_assert(TICK_FILL_SIZE == 0x10000, "it is spelt out below");

/* A frame of its own would cover the very bytes that a hook's first variables get. */
PLAIN_FRAME __attribute__((naked)) static bool fill_stack(__attribute__((unused)) unsigned byte)
{
    __asm__("movl %edi, %eax\n"
            "leaq -0x10000(%rsp), %rdi\n"
            "movl $0x10000, %ecx\n"
            "rep stosb\n"
            "movl $1, %eax\n"
            "ret");
}
#else
PLAIN_FRAME static bool fill_stack(unsigned byte)
{
    uint8_t bytes[TICK_FILL_SIZE];
    memset(bytes, (int)byte, sizeof bytes);
    __asm__ volatile("" : : "r"(bytes) : "memory");
    return true;
}
#endif

/* Few games reach this far, and it costs too much to do for each tick. */
PLAIN_FRAME static void fill_stack_deeply(uint8_t fill)
{
    uint8_t bytes[DEEP_FILL_SIZE];
    memset(bytes, fill, sizeof bytes);
    __asm__ volatile("" : : "r"(bytes) : "memory");
}

static void watch_stores(struct actor *actor)
{
    const struct questions *questions = &actor->def->questions;
    const simctl_sim_def *sim = &actor->game.module.def;
    any_function *const hooks[HOOK_COUNT] = {[HOOK_INIT] = (any_function *)sim->init,
                                             [HOOK_TICK] = (any_function *)sim->tick,
                                             [HOOK_SAVE] = (any_function *)sim->save,
                                             [HOOK_DRAW] = (any_function *)sim->draw};
    actor->watched = questions->watched;
    if (questions->watched_variable) {
        struct span variable = variable_locate(actor->def, questions->watched_variable);
        actor->watched = (struct store_range){variable.start, variable.size, 0, 0};
    }
    actor->watches_stores =
        actor->watched.start &&
        stores_begin(questions->stores, &(struct stores_def){.ranges = &actor->watched,
                                                             .range_count = 1,
                                                             .watch = actor->watch,
                                                             .hook = hooks[actor->watch->hook],
                                                             .most_faults = 50000});
}

static void choose_fills(struct actor *actor)
{
    const struct conditions *conditions = actor->conditions;
    bool is_due = actor->watch->tick >= conditions->fills_from_tick;
    actor->guard.stack_fill = is_due ? conditions->stack_fill : 0;
    actor->guard.save_fill = is_due ? conditions->heap_fill : 0;
    heap_set_fill(actor->guard.save_fill);
}

static void before_hook(void *context)
{
    struct actor *actor = context;
    const struct questions *questions = &actor->def->questions;
    enum hook hook = actor->watch->hook;
    impure_enter(hook, actor->watch->tick);
    choose_fills(actor);
    if (actor->guard.fill_stack &&
        (hook <= HOOK_INIT || (hook == HOOK_TICK && actor->watch->tick % DEEP_FILL_EVERY == 1)))
        fill_stack_deeply(actor->guard.stack_fill);
    if (questions->stores && actor->outcome->steps + 1 == questions->last_step &&
        actor->outcome->excuse == EXCUSE_NONE)
        watch_stores(actor);
    if (questions->lua_watch)
        lua_game_watch(actor->outcome->steps + 1 == questions->last_step ? questions->lua_watch
                                                                         : NULL);
    fp_enter();
}

static void after_hook(void *context)
{
    struct actor *actor = context;
    /* A program may choose its mode, before its first tick. */
    if (actor->game.module.own_state && actor->watch->hook == HOOK_INIT) fp_start(actor->def);
    fp_leave(actor->watch);
    if (actor->watches_stores) stores_end();
    actor->watches_stores = false;
}

bool actor_control(struct actor *actor)
{
    const struct trial_def *def = actor->def;
    const struct plan *plan = def->plan;
    bool uses_cxx = plan->reel.facts.uses_cxx;
    struct problem *problem = &actor->watch->result.problem;
    actor->guard =
        (struct hook_guard){.context = actor,
                            .before = before_hook,
                            .after = after_hook,
                            .fill_stack = def->conditions.skips_stack_fill ? NULL : fill_stack};
    objects_start(actor->watch, plan->stage->sim.kind);
    if (!locale_start(def->conditions.other_locale)) {
        actor->outcome->excuse = EXCUSE_NO_LOCALE;
        return false;
    }
    if (!layout_start(def, def->questions.names_leaks ? leaks_name_site : NULL))
        return FAIL(problem, VERDICT_ERROR, "there is no room for the game's heap");
    /* Its functions can be turned only once it is loaded, and must be before the game is. */
    if (uses_cxx) dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    /* OpenMP's threads would spin on cores that they are only told of. */
    setenv("OMP_WAIT_POLICY", "passive", true);
    if (def->conditions.other_locale) locale_adopt_in_cxx();
    struct lua_probe probe = {def->conditions.lua, plan->lua_survey, &actor->watch->tick};
    probe.steering.is_baseline = def->is_baseline;
    lua_game_steer(&probe);
    fp_start(def);
    choose_fills(actor);
    return (heap_bind() && impure_bind(def) && threads_bind(def)) ||
           FAIL(problem, VERDICT_ERROR,
                "this system does not let a process redirect its own library calls");
}
