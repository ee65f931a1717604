/* Two instances in one process, in turns. The twin is a tick ahead, and each has its own copy of
 * what is carried.
 *
 * A module promises that it can have two. A program may well keep its only state in a global, so
 * its twin counts only while that runs, and leaves alone the loop's state and the ways to it. */
#include <string.h>

#include "hunt/check/carry.h"
#include "hunt/check/play.h"

/* A variable that points into the loop's state. */
struct way {
    const uint8_t *variable;
    uintptr_t value;
};

struct twins {
    struct actor *actor;
    struct instance twin;
    struct buffer own_carried, twin_carried;
    struct buffer ways; /* of struct way */
    bool is_program;
};

/* It reads the gaps between variables too. */
__attribute__((no_sanitize("address"))) static void list_ways_in(struct twins *twins,
                                                                 struct span variables)
{
    struct span state = actor_state(twins->actor);
    size_t at = (size_t)(-(uintptr_t)variables.start % sizeof(uintptr_t));
    for (; at + sizeof(uintptr_t) <= variables.size; at += sizeof(uintptr_t)) {
        const uint8_t *variable = variables.start + at;
        struct way way = {variable, *(const uintptr_t *)(const void *)variable};
        if (way.value - (uintptr_t)state.start < state.size)
            buffer_append(&twins->ways, &way, sizeof way);
    }
}

static void list_ways(void *context, const loaded_object *object)
{
    if (object_role(object) != ROLE_GAME || !object_is_new(object)) return;
    list_ways_in(context, object_data(object));
    list_ways_in(context, object_thread_data(object));
}

static bool has_taken_a_way(const struct twins *twins)
{
    const struct way *ways = BUFFER_ITEMS(twins->ways, struct way);
    for (size_t i = 0; i < BUFFER_COUNT(twins->ways, struct way); i++) {
        uintptr_t value = 0;
        memcpy(&value, ways[i].variable, sizeof value);
        if (value - (uintptr_t)twins->twin.state < actor_state(twins->actor).size) return true;
    }
    return false;
}

static bool is_own_state_intact(const struct twins *twins, uint64_t tick)
{
    struct actor *actor = twins->actor;
    const uint64_t *expected = &actor->def->plan->hashes[tick - actor->first_tick];
    return !has_taken_a_way(twins) && imager_take(&actor->imager, tick, expected) &&
           actor->imager.hash == *expected;
}

static void excuse_program(const struct twins *twins, enum excuse excuse)
{
    if (twins->is_program) twins->actor->outcome->excuse = excuse;
}

static bool tick_twin(struct twins *twins, uint64_t tick)
{
    struct actor *actor = twins->actor;
    const struct trial_def *def = actor->def;
    const void *world = actor->game.match.world;
    struct span state = actor_state(actor);
    excuse_program(twins, EXCUSE_ONE_STATE);
    carry_take(def, world, state, &twins->own_carried);
    carry_put(def, &twins->twin_carried);
    if (!twins->twin.state && !actor_new_instance(actor, &twins->twin, true)) return false;
    if (!actor_tick(actor, &twins->twin, tick)) return false;
    carry_take(def, world, (struct span){twins->twin.state, state.size}, &twins->twin_carried);
    carry_put(def, &twins->own_carried);
    if (twins->is_program && !is_own_state_intact(twins, tick - 1)) return false;
    excuse_program(twins, EXCUSE_NONE);
    return true;
}

bool twins_play(struct actor *actor)
{
    struct twins twins = {.actor = actor, .is_program = actor->game.module.own_state != NULL};
    actor->outcome->allocates_on_load = true;
    carry_take(actor->def, actor->game.match.world, (struct span){0}, &twins.twin_carried);
    if (!actor_new_instance(actor, &actor->instance, false) ||
        !actor_compare(actor, actor->first_tick))
        return false;
    if (twins.is_program) objects_each(list_ways, &twins);
    for (uint64_t tick = actor->first_tick + 1; tick <= actor->last_tick; tick++)
        if (!tick_twin(&twins, tick) || !actor_run(actor, tick - 1, tick)) return false;
    /* Putting variables back has left them fit for one instance only. */
    if (actor->conditions->carried) return false;
    excuse_program(&twins, EXCUSE_ONE_STATE);
    if (!actor_free_instance(actor, &twins.twin)) return false;
    excuse_program(&twins, EXCUSE_NONE);
    return true;
}
