/* The child's side of a trial. It ends with its process, and so frees nothing. */
#include "hunt/check/play.h"

#include <alloca.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "hunt/check/carry.h"
#include "hunt/check/heap.h"
#include "hunt/check/probes.h"
#include "run/blank_canvas.h"
#include "run/capture.h"

enum { TICK_FILL_SIZE = 64 << 10, DEEP_FILL_SIZE = 1 << 20, DEEP_FILL_EVERY = 64 };

#define PLAIN_FRAME __attribute__((noinline, no_sanitize("address"), no_stack_protector))

/* Makes the hooks that a function calls run at one address, however that function was reached. */
#define SETTLE_STACK(actor) \
    __asm__ volatile("" : : "r"(alloca(layout_stack_gap((actor)->def, __builtin_frame_address(0)))))

static struct problem *problem_of(const struct actor *actor)
{
    return &actor->watch->result.problem;
}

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

static bool control_surroundings(struct actor *actor)
{
    const struct trial_def *def = actor->def;
    const struct plan *plan = def->plan;
    bool uses_cxx = plan->reel.facts.uses_cxx;
    objects_start(actor->watch, plan->stage->sim.kind);
    if (!locale_start(def->conditions.other_locale)) {
        actor->outcome->excuse = EXCUSE_NO_LOCALE;
        return false;
    }
    if (!layout_start(def, def->questions.names_leaks ? leaks_name_site : NULL))
        return FAIL(problem_of(actor), VERDICT_ERROR, "there is no room for the game's heap");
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
           FAIL(problem_of(actor), VERDICT_ERROR,
                "this system does not let a process redirect its own library calls");
}

bool actor_start(struct actor *actor, const struct trial_def *def, struct watch *watch)
{
    const struct conditions *conditions = &def->conditions;
    *actor =
        (struct actor){.def = def,
                       .conditions = conditions,
                       .outcome = def->outcome,
                       .watch = watch,
                       .first_tick = def->plan->reel.facts.first_tick,
                       .last_tick = def->plan->last_tick,
                       .guard = {.context = actor,
                                 .before = before_hook,
                                 .after = after_hook,
                                 .fill_stack = conditions->skips_stack_fill ? NULL : fill_stack,
                                 .save_fill = conditions->heap_fill},
                       .instance.game = &actor->game};
    if (!reel_reader_open(&actor->reader, &def->plan->reel)) return FAIL_MEMORY(problem_of(actor));
    if (!conditions->is_uncontrolled && !control_surroundings(actor)) return false;
    if (!game_load(&actor->game, &def->plan->stage->sim, watch)) return false;
    if (conditions->is_uncontrolled) return true;
    fp_leave(watch);
    actor->game.guard = &actor->guard;
    return true;
}

PLAIN_FRAME bool actor_open(struct actor *actor, uint64_t seed)
{
    SETTLE_STACK(actor);
    struct match_def match = actor->def->plan->match;
    match.seed = seed;
    match.seat = actor->conditions->has_seat ? actor->conditions->seat : -1;
    return game_open(&actor->game, &match);
}

PLAIN_FRAME bool actor_new_instance(struct actor *actor, struct instance *instance, bool is_twin)
{
    SETTLE_STACK(actor);
    const struct reel *reel = &actor->def->plan->reel;
    actor->guard.state_address = layout_state_address(actor->conditions, is_twin);
    *instance = (struct instance){&actor->game, game_new_state(&actor->game)};
    if (!instance->state) return false;
    struct subject subject = instance_subject(instance);
    if (actor->first_tick > 0 &&
        !subject.load_keyframe(subject.context, reel->data, reel->facts.keyframe_size))
        return false;
    if (is_twin) return true;
    actor->imager.subject = subject;
    return actor->imager.header ||
           imager_open(&actor->imager, subject, &actor->game.build, false, &actor->watch->result);
}

bool actor_free_instance(struct actor *actor, struct instance *instance)
{
    void *state = instance->state;
    instance->state = NULL;
    return game_free_state(&actor->game, state);
}

/* Without a local player, an onlooker's view and each seat's take turns. */
static bool draw(struct actor *actor, const struct instance *instance, uint64_t tick)
{
    struct blank_canvas blank;
    int32_t seat = actor->conditions->has_seat
                       ? actor->conditions->seat
                       : (int32_t)(tick % (actor->game.build.players + 1)) - 1;
    return game_draw(&actor->game, instance->state, blank_canvas_begin(&blank, seat, tick));
}

static bool query(struct actor *actor, const struct instance *instance, uint64_t tick)
{
    struct game *game = &actor->game;
    const simctl_sim_def *sim = &game->module.def;
    const char *broken = NULL;
    for (uint32_t seat = 0; seat < game->build.players; seat++) {
        const simctl_input *input = &actor->reader.inputs[seat];
        uint8_t *bytes = actor->reader.bytes + seat * actor->reader.stride;
        if (input->absent) continue;
        if (sim->accepts) game_accepts(game, input->data, input->size);
        if (!sim->bot) continue;
        memset(bytes, 0, sim->input_size);
        game_bot(game, instance->state, seat, random_stream(tick, seat), bytes);
        memset(bytes, 0, sim->input_size);
    }
    return !game->failed && game_invariant(game, instance->state, &broken);
}

PLAIN_FRAME bool actor_tick(struct actor *actor, const struct instance *instance, uint64_t tick)
{
    SETTLE_STACK(actor);
    static struct buffer saved;
    const struct conditions *conditions = actor->conditions;
    const simctl_input *inputs = reel_read(&actor->reader, &actor->def->plan->reel, tick);
    actor->outcome->ticks++;
    return game_tick(&actor->game, instance->state, inputs, tick) &&
           (!conditions->draws || draw(actor, instance, tick)) &&
           (!conditions->queries || query(actor, instance, tick)) &&
           (!conditions->saves || game_save(&actor->game, instance->state, &saved));
}

static void send_image(struct actor *actor)
{
    const struct imager *imager = &actor->imager;
    struct capture capture = {0};
    if (buffer_append(&capture.bytes, imager->image, imager->size) &&
        image_layout(imager->header, capture.bytes.data, imager->size, &capture.layout,
                     problem_of(actor)))
        capture_send(&capture, actor->def->questions.capture, problem_of(actor));
}

/* Answers the questions about the last state that is compared. */
static void answer_about_state(struct actor *actor)
{
    const struct questions *questions = &actor->def->questions;
    struct buffer carried = {0};
    if (questions->capture) send_image(actor);
    if (questions->field) actor->outcome->field = locate_field(actor, questions->field);
    if (!questions->hashes_carried) return;
    carry_take(actor->def, actor->game.match.world, actor_state(actor), &carried);
    actor->outcome->carried_hash = carry_hash(&carried);
}

bool actor_compare(struct actor *actor, uint64_t tick)
{
    const struct trial_def *def = actor->def;
    struct outcome *outcome = actor->outcome;
    uint64_t every = actor->conditions->hashes_every;
    uint64_t count = tick - actor->first_tick;
    if (every > 1 && (count == 0 || count % every != 0) && tick != actor->last_tick) return true;
    uint64_t *expected = &def->plan->hashes[count];
    /* A capture needs the image itself, which a known hash lets the imager do without. */
    bool is_known = !def->is_baseline && !def->questions.capture;
    actor->watch->tick = tick;
    if (!imager_take(&actor->imager, tick, is_known ? expected : NULL)) return false;
    if (def->is_baseline) *expected = actor->imager.hash;
    outcome->steps++;
    outcome->tick = tick;
    outcome->hash = actor->imager.hash;
    outcome->differs = outcome->hash != *expected;
    if (!outcome->differs && outcome->steps != def->questions.last_step) return true;
    answer_about_state(actor);
    return false;
}

bool actor_run(struct actor *actor, uint64_t from_tick, uint64_t to_tick)
{
    for (uint64_t tick = from_tick + 1; tick <= to_tick; tick++)
        if (!actor_tick(actor, &actor->instance, tick) || !actor_compare(actor, tick)) return false;
    return true;
}

struct span actor_state(const struct actor *actor)
{
    return (struct span){actor->instance.state, actor->game.build.state_size};
}

bool actor_take(struct actor *actor, struct checkpoint *checkpoint)
{
    struct snapshot *snapshot = &checkpoint->snapshot;
    const struct subject *subject = &actor->imager.subject;
    bool is_aside = actor->conditions->saves_aside && !actor->game.module.copies_state;
    if (is_aside ? !subject->keyframe(subject->context, &snapshot->bytes)
                 : !instance_snapshot(&actor->instance, snapshot))
        return false;
    if (snapshot->bytes.size == 0) {
        actor->outcome->excuse = EXCUSE_NO_SNAPSHOT;
        return false;
    }
    carry_take(actor->def, actor->game.match.world, actor_state(actor), &checkpoint->carried);
    return true;
}

bool actor_restore(struct actor *actor, const struct checkpoint *checkpoint)
{
    uint64_t allocations = heap_allocations();
    if (!instance_restore(&actor->instance, &checkpoint->snapshot)) return false;
    if (heap_allocations() != allocations) actor->outcome->allocates_on_load = true;
    carry_compare(actor->def, &checkpoint->carried);
    carry_put(actor->def, &checkpoint->carried);
    return true;
}

static void survey_object(void *context, const loaded_object *object)
{
    const struct plan *plan = context;
    struct survey *survey = plan->survey;
    if (!object_is_new(object) || object_role(object) != ROLE_GAME ||
        survey->object_count == OBJECTS_KEPT)
        return;
    struct game_object *kept = &survey->objects[survey->object_count++];
    struct span data = object_data(object);
    text_copy(kept->path, sizeof kept->path, object->dlpi_name);
    kept->is_program = !*kept->path;
    if (kept->is_program && plan->stage->sim.inside && !realpath("/proc/self/exe", kept->path))
        text_copy(kept->path, sizeof kept->path, plan->stage->sim.name);
    kept->base = object->dlpi_addr;
    kept->data_address = (uintptr_t)data.start - object->dlpi_addr;
    kept->data_size = data.size;
    kept->thread_data_size = object_thread_data(object).size;
}

static bool play_baseline(struct actor *actor)
{
    struct survey *survey = actor->def->plan->survey;
    if (!actor_open(actor, actor->def->plan->match.seed)) return false;
    const void *world = actor->game.match.world;
    uint64_t first_world = world_hash(world);
    survey->world = (uintptr_t)world;
    if (!actor_new_instance(actor, &actor->instance, false)) return false;
    objects_each(survey_object, (void *)actor->def->plan);
    if (!actor_compare(actor, actor->first_tick) ||
        !actor_run(actor, actor->first_tick, actor->last_tick))
        return false;
    actor->outcome->allocations = heap_allocations();
    survey->world_changed = world_hash(world) != first_world;
    return true;
}

void trial_play(void *context, struct watch *watch)
{
    const struct trial_def *def = context;
    struct actor actor;
    bool is_whole = def->conditions.route == ROUTE_JOIN
                        ? join_play(&actor, def, watch)
                        : actor_start(&actor, def, watch) &&
                              (def->is_baseline ? play_baseline(&actor) : route_play(&actor));
    if (def->questions.names_site) impure_name_site(def->outcome);
    if (def->questions.fp_call) fp_name_change(def->outcome);
    /* A core leaves its save folder behind unless it is closed. It is unloaded then, and all that
     * its variables held would look leaked. */
    enum sim_kind kind = def->plan->stage->sim.kind;
    if (kind == SIM_CORE || kind == SIM_INSTALLED_CORE)
        game_close(&actor.game);
    else if (is_whole && kind != SIM_PROGRAM && actor_free_instance(&actor, &actor.instance) &&
             game_close(&actor.game))
        leaks_count(def->outcome, def->questions.names_leaks);
}
