/* The ways through a match. Each must give the baseline's states. */
#include <stdlib.h>

#include "hunt/check/carry.h"
#include "hunt/check/play.h"

static uint64_t match_seed(const struct actor *actor)
{
    return actor->def->plan->match.seed;
}

static bool begin(struct actor *actor)
{
    return actor_new_instance(actor, &actor->instance, false) &&
           actor_compare(actor, actor->first_tick);
}

static bool play_straight(struct actor *actor)
{
    return begin(actor) && actor_run(actor, actor->first_tick, actor->last_tick);
}

/* Only the states that will be returned to are saved, and each once. */
static bool play_rollbacks(struct actor *actor)
{
    uint64_t length = actor->last_tick - actor->first_tick;
    uint64_t distance = actor->conditions->distance;
    uint64_t every = actor->conditions->every;
    if (distance > length) distance = every = length;
    size_t slot_count = (size_t)(distance / every) + 2;
    struct checkpoint *slots = calloc(slot_count, sizeof *slots);
    bool going = (slots || FAIL_MEMORY(&actor->watch->result.problem)) && begin(actor);
    for (uint64_t count = 0; going && count < length;) {
        if (count % every == 0) going = actor_take(actor, &slots[count / every % slot_count]);
        uint64_t tick = actor->first_tick + ++count;
        going = going && actor_run(actor, tick - 1, tick);
        if (!going || count < distance || (count - distance) % every != 0) continue;
        going = actor_restore(actor, &slots[(count - distance) / every % slot_count]) &&
                actor_run(actor, tick - distance, tick);
    }
    free(slots);
    return going;
}

static bool play_fresh_instances(struct actor *actor)
{
    struct checkpoint checkpoint = {0};
    uint64_t every = actor->conditions->every;
    uint64_t tick = actor->first_tick;
    if (!begin(actor)) return false;
    actor->outcome->allocates_on_load = true;
    for (; actor->last_tick - tick > every; tick += every)
        if (!actor_run(actor, tick, tick + every) || !actor_take(actor, &checkpoint) ||
            !actor_free_instance(actor, &actor->instance) ||
            !actor_new_instance(actor, &actor->instance, false) ||
            !actor_restore(actor, &checkpoint))
            return false;
    return actor_run(actor, tick, actor->last_tick);
}

/* Plays a match that is compared with nothing, to leave behind what it may. */
static bool set_scene(struct actor *actor, uint64_t last_tick)
{
    actor->outcome->excuse = EXCUSE_SET_UP;
    actor->outcome->allocates_on_load = true;
    if (!actor_new_instance(actor, &actor->instance, false)) return false;
    for (uint64_t tick = actor->first_tick + 1; tick <= last_tick; tick++)
        if (!actor_tick(actor, &actor->instance, tick)) return false;
    actor->outcome->excuse = EXCUSE_NONE;
    return actor_free_instance(actor, &actor->instance);
}

static bool play_second_match(struct actor *actor)
{
    struct buffer untouched = {0};
    /* A state to start from fits its own seed only. An odd length upsets counters that wrap. */
    uint64_t other_seed = match_seed(actor) + (actor->first_tick == 0);
    uint64_t length = (actor->last_tick - actor->first_tick) / 2 | 1;
    carry_take(actor->def, NULL, (struct span){0}, &untouched);
    actor->outcome->excuse = EXCUSE_SET_UP;
    if (!actor_open(actor, other_seed) || !set_scene(actor, actor->first_tick + length) ||
        !game_close(&actor->game))
        return false;
    carry_put(actor->def, &untouched);
    return actor_open(actor, match_seed(actor)) && play_straight(actor);
}

static bool play_restart(struct actor *actor)
{
    struct buffer untouched = {0};
    carry_take(actor->def, actor->game.match.world, (struct span){0}, &untouched);
    if (!set_scene(actor, actor->last_tick)) return false;
    carry_put(actor->def, &untouched);
    return play_straight(actor);
}

bool route_play(struct actor *actor)
{
    enum route route = actor->conditions->route;
    if (route == ROUTE_SECOND_MATCH) return play_second_match(actor);
    if (!actor_open(actor, match_seed(actor))) return false;
    switch (route) {
    case ROUTE_ROLLBACK: return play_rollbacks(actor);
    case ROUTE_FRESH: return play_fresh_instances(actor);
    case ROUTE_RESTART: return play_restart(actor);
    case ROUTE_TWIN: return twins_play(actor);
    default: return play_straight(actor);
    }
}
