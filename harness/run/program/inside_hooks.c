/* The work's side: the hooks that make a module of the game. */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "run/death.h"
#include "run/program/sides.h"

static struct inside *inside_of(const simctl_match *match)
{
    struct game *game = (struct game *)match;
    struct inside *inside = game->module.context;
    inside->game = game;
    return inside;
}

static void hook_open(simctl_match *match)
{
    const simctl_match *offered = inside_of(match)->opened.match;
    match->world = offered->world;
    match->identity = offered->identity;
    match->tick_rate = offered->tick_rate;
}

/* The loop's own state is asked for with NULL. Any other is a twin, which the game's hooks serve.
 */
static void init_twin(const struct inside *inside, void *state)
{
    const simctl_sim_def *own = inside->opened.def;
    if (own->init) {
        own->init(inside->opened.match, state);
        return;
    }
    memcpy(state, inside->state, own->state_size);
    flat_relocate(&inside->game->flat, state, (uintptr_t)inside->state);
}

static void hook_init(const simctl_match *match, void *state)
{
    struct inside *inside = inside_of(match);
    if (state) {
        init_twin(inside, state);
        return;
    }
    if (inside->has_started) {
        inside->driver.fail(inside, SIMCTL_RECORDER_MISUSED,
                            "a second match needs SIMCTL_RECORDER_REMATCH");
        return;
    }
    sides_change(inside);
    inside->game->match.world = inside->opened.match->world;
    /* The game may have put in signal handlers of its own by now. */
    death_arm(inside->game->watch);
}

static void *own_state(const struct module *module)
{
    const struct inside *inside = module->context;
    /* A game with only a checksum need not have one. */
    return inside->state ? inside->state : module->context;
}

static void hook_tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct inside *inside = inside_of(match);
    if (state != own_state(&inside->game->module)) {
        inside->opened.def->tick(inside->opened.match, state, inputs);
        return;
    }
    inside->inputs = inputs;
    sides_change(inside);
}

static void hook_release(const simctl_match *match, void *state)
{
    struct inside *inside = inside_of(match);
    const simctl_sim_def *own = inside->opened.def;
    if (state != own_state(&inside->game->module)) {
        if (own->init && own->release) own->release(inside->opened.match, state);
        return;
    }
    inside->inputs = NULL;
    if (inside->opened.flags & SIMCTL_RECORDER_REMATCH && !inside->game->failed)
        sides_change(inside);
}

/* The others are the game's own, which get the recorder's match. */

static void hook_describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    const struct inside *inside = inside_of(match);
    (void)state;
    inside->opened.def->describe(inside->opened.match, inside->state, visitor);
}

static size_t hook_save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    const struct driven_game *opened = &inside_of(match)->opened;
    return opened->def->save(opened->match, state, buffer, capacity);
}

static void hook_load(const simctl_match *match, void *state, const void *buffer, size_t size)
{
    const struct driven_game *opened = &inside_of(match)->opened;
    opened->def->load(opened->match, state, buffer, size);
}

static const char *hook_invariant(const simctl_match *match, const void *state)
{
    const struct driven_game *opened = &inside_of(match)->opened;
    return opened->def->invariant(opened->match, state);
}

static bool hook_accepts(const simctl_match *match, const void *input, size_t size)
{
    const struct driven_game *opened = &inside_of(match)->opened;
    return opened->def->accepts(opened->match, input, size);
}

static size_t hook_bot(const simctl_match *match, const void *state, uint32_t player,
                       uint64_t random, void *input)
{
    const struct driven_game *opened = &inside_of(match)->opened;
    return opened->def->bot(opened->match, state, player, random, input);
}

static void hook_draw(const simctl_match *match, const void *state, simctl_canvas *canvas)
{
    const struct inside *inside = inside_of(match);
    (void)state;
    inside->opened.def->draw(inside->opened.match, inside->state, canvas);
}

const simctl_sim_def *inside_def(struct inside *inside, struct module *module)
{
    const simctl_sim_def *own = inside->opened.def;
    simctl_sim_def *def = &inside->def;
    *def = *own;
    def->flags |= SIMCTL_SINGLETON;
    def->open = hook_open;
    def->init = hook_init;
    def->tick = hook_tick;
    def->release = hook_release;
    def->describe = own->describe ? hook_describe : NULL;
    def->save = own->save ? hook_save : NULL;
    def->load = own->load ? hook_load : NULL;
    def->invariant = own->invariant ? hook_invariant : NULL;
    def->accepts = own->accepts ? hook_accepts : NULL;
    def->bot = own->bot ? hook_bot : NULL;
    def->close = NULL;
    def->draw = own->draw ? hook_draw : NULL;
    module->context = inside;
    module->own_state = own_state;
    module->loop.has_draw = own->draw != NULL;
    /* A state's size is 1 where the game has not given it. */
    module->loop.allows_twin = own->tick && (own->init || own->flags & SIMCTL_FLAT) &&
                               own->state_size > 1 && !(own->flags & SIMCTL_SINGLETON);
    module->loop.has_table = inside->opened.state_fields != NULL;
    module->loop.plays_once = !(inside->opened.flags & SIMCTL_RECORDER_REMATCH);
    return def;
}

const char *inside_file(const struct inside *inside)
{
    Dl_info symbol;
    struct link_map *object = NULL;
    bool is_found = dladdr1(inside->opened.def->name, &symbol, (void **)&object, RTLD_DL_LINKMAP);
    return is_found && *object->l_name ? object->l_name : "/proc/self/exe";
}

const void *inside_game_frame(const struct inside *inside)
{
    return inside->game_frame;
}

const struct driven_game *inside_game(const struct inside *inside)
{
    return &inside->opened;
}
