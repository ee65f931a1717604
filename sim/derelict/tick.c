#include "tick.h"

#include "creatures.h"
#include "devices.h"
#include "marines.h"
#include "objectives.h"
#include "rounds.h"
#include "solver.h"

struct scene {
    struct derelict *game;
    const struct world *world;
};

/* Returns true if that killed a creature. The body may be gone afterwards. */
static bool hurt(struct derelict *game, const struct body *body, int32_t damage)
{
    switch (body->layer) {
    case LAYER_BEAST:
    case LAYER_CREEP: return creature_hurt(game, body->owner, damage);
    case LAYER_MARINE: marine_hurt(game, &game->marines[body->owner], damage); break;
    case LAYER_SCIENTIST: scientist_hurt(game, &game->scientists[body->owner], damage); break;
    case LAYER_DOOR: door_hurt(game, &game->doors[body->owner], damage); break;
    default: break;
    }
    return false;
}

static void on_shot(void *context, const struct shot_hit *hit)
{
    struct derelict *game = context;
    bool bleeds = hit->body && (LAYER_BIT(hit->body->layer) & (CREATURE_LAYERS | CREW_LAYERS));
    fx_add_aimed(&game->fx, bleeds ? FX_BLOOD : FX_SPARKS, hit->position, hit->direction);
    if (!bleeds || !hurt(game, hit->body, hit->properties->damage)) return;

    const struct body *shooter = bodies_find(&game->bodies, hit->shooter);
    if (shooter && shooter->layer == LAYER_MARINE) game->marines[shooter->owner].kills++;
}

static void attack(struct derelict *game, const struct world *world, uint32_t creature,
                   const struct body *victim)
{
    if (victim->is_trigger) return; /* an open door, or a marine who is already down */
    int32_t damage = creature_bite(game, world, creature);
    if (damage > 0) hurt(game, victim, damage);
}

static void on_contact(void *context, const struct contact_event *event)
{
    const struct scene *scene = context;
    struct derelict *game = scene->game;
    const struct world *world = scene->world;
    uint32_t owner = event->listener->owner;
    struct body *other = event->other;

    if (event->listener->layer == LAYER_DOOR_SENSOR) door_sensed(&game->doors[owner], event->phase);
    if (event->phase == CONTACT_EXIT || !other) return;

    switch (event->listener->layer) {
    case LAYER_BEAST:
    case LAYER_CREEP: attack(game, world, owner, other); break;
    case LAYER_MARINE: marine_touched(game, world, &game->marines[owner], other); break;
    case LAYER_SCIENTIST:
        scientist_touched(game, &game->scientists[owner], &game->marines[other->owner]);
        break;
    case LAYER_SENTRY: sentry_touched(game, world, &game->sentries[owner], other); break;
    case LAYER_FENCE: fence_touched(game, world, &game->fences[owner], other); break;
    case LAYER_CORE: core_touched(game, &game->cores[owner], other); break;
    case LAYER_BREACH: breach_touched(game, &game->breaches[owner], other); break;
    case LAYER_AIRLOCK: airlock_touched(game, world, other); break;
    default: break;
    }
}

void derelict_tick(struct derelict *game, const struct world *world,
                   const struct derelict_input *const inputs[MAX_MARINES])
{
    fx_clear(&game->fx);
    rounds_advance(game, world);

    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        marine_update(game, world, seat, inputs[seat]);
    }
    creatures_update(game, world);
    objectives_update(game, world);
    devices_update(game, world);

    struct solution solution;
    struct scene scene = {game, world};
    solver_step(&game->bodies, &world->ship, &solution);
    shots_fly(&game->shots, &game->bodies, &solution.mover_grid, &world->ship, on_shot, game);
    contacts_deliver(&game->contacts, &solution.contacts, &game->bodies, on_contact, &scene);

    rounds_judge(game, world);
}
