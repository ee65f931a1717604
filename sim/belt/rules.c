#include "rules.h"

#include "spawn.h"

/* The subject of the first two is a pilot. That of a collision is a body, and its cause the pilot
 * whose shot it was, if any. */
enum { TOPIC_JOIN, TOPIC_INPUT, TOPIC_COLLISION };

static uint32_t row_of(const struct belt *game, entity id, enum kind kind)
{
    return entity_row(&game->entities, id, kind);
}

static uint32_t ship_of(const struct belt *game, uint32_t pilot)
{
    return row_of(game, game->pilots.ship[pilot], KIND_SHIP);
}

static uint32_t fleet_of_ship(const struct belt *game, uint32_t ship)
{
    return fleet_of(&game->world->scene, game->ships.pilot[ship]);
}

static bool hear_join(void *context, const struct event *event)
{
    struct belt *game = context;
    uint32_t ship = ship_of(game, row_of(game, event->subject, KIND_PILOT));
    game->ships.is_human[ship] = true;
    game->ships.target[ship] = NO_ENTITY;
    events_subscribe(&game->events, HEAR_HELM, event->subject);
    return false;
}

/* When the player has left, the AI takes the ship back. */
static bool hear_helm(void *context, const struct event *event)
{
    struct belt *game = context;
    struct ships *ships = &game->ships;
    const struct belt_input *input = event->data;
    uint32_t ship = ship_of(game, row_of(game, event->subject, KIND_PILOT));
    if (!input) {
        ships->is_human[ship] = false;
        events_unsubscribe(&game->events, HEAR_HELM, event->subject);
        return false;
    }
    ships->move_x[ship] = (int32_t)input->move_x;
    ships->move_y[ship] = (int32_t)input->move_y;
    ships->aim_x[ship] = (int32_t)input->aim_x;
    ships->aim_y[ship] = (int32_t)input->aim_y;
    ships->buttons[ship] = input->buttons;
    return false;
}

/* A new ship's shield keeps collisions from the other subscribers, until it is used up. */
static bool hear_shield(void *context, const struct event *event)
{
    struct belt *game = context;
    uint32_t ship = row_of(game, event->subject, KIND_SHIP);
    float *shield = &game->ships.shield[ship];
    spawn_blast(game, BLAST_SHIELD, event->place, 12, fleet_of_ship(game, ship));
    *shield = real_clamp(*shield - event->amount, 0, *shield);
    if (*shield == 0) events_unsubscribe(&game->events, HEAR_SHIELD, event->subject);
    return true;
}

static bool hear_impact(void *context, const struct event *event)
{
    struct belt *game = context;
    uint32_t pilot = row_of(game, event->cause, KIND_PILOT);
    bool is_ship = row_of(game, event->subject, KIND_SHIP) != NO_ROW;
    spawn_blast(game, is_ship ? BLAST_HIT : BLAST_CHIP, event->place, is_ship ? 14 : 9,
                pilot == NO_ROW ? 0 : fleet_of(&game->world->scene, pilot));
    return false;
}

static bool hear_grudge(void *context, const struct event *event)
{
    struct belt *game = context;
    uint32_t ship = row_of(game, event->subject, KIND_SHIP);
    uint32_t attacker = row_of(game, event->cause, KIND_PILOT);
    if (ship == NO_ROW || attacker == NO_ROW) return false;
    struct handle *list = &game->grudges[game->ships.pilot[ship]];
    uint32_t count = heap_size(&game->heap, *list);
    const uint32_t *known = heap_data(&game->heap, *list);
    for (uint32_t i = 0; i < count; i++)
        if (known[i] == attacker) return false;
    if (count < MAX_GRUDGES && heap_resize(&game->heap, list, count + 1))
        ((uint32_t *)heap_data(&game->heap, *list))[count] = attacker;
    return false;
}

/* The last shot earns a kill, and every other attacker an assist. */
static void wreck_ship(struct belt *game, uint32_t ship, uint32_t killer)
{
    const struct bodies *body = &game->ships.body;
    uint32_t pilot = game->ships.pilot[ship];
    const uint32_t *attackers = heap_data(&game->heap, game->grudges[pilot]);
    for (uint32_t i = 0; i < heap_size(&game->heap, game->grudges[pilot]); i++)
        if (attackers[i] != killer) game->pilots.assists[attackers[i]]++;
    if (killer != NO_ROW) game->pilots.kills[killer]++;
    game->pilots.deaths[pilot]++;
    spawn_blast(game, BLAST_WRECK, PLACE(body, ship), body->radius[ship],
                fleet_of_ship(game, ship));
    replace_ship(game, ship);
}

static bool hear_damage(void *context, const struct event *event)
{
    struct belt *game = context;
    uint32_t ship = row_of(game, event->subject, KIND_SHIP);
    struct bodies *bodies = ship != NO_ROW ? &game->ships.body : &game->asteroids;
    uint32_t row = ship != NO_ROW ? ship : row_of(game, event->subject, KIND_ASTEROID);
    bodies->health[row] -= event->amount;
    if (bodies->health[row] > 0) return false;
    if (ship != NO_ROW) {
        wreck_ship(game, ship, row_of(game, event->cause, KIND_PILOT));
    } else {
        spawn_blast(game, BLAST_RUBBLE, PLACE(bodies, row), bodies->radius[row], 0);
        remove_asteroid(game, row, true);
    }
    return true;
}

void rules_open(struct events *events)
{
    static const struct handler handlers[HANDLER_COUNT] = {
        [HEAR_JOIN] = {TOPIC_JOIN, hear_join},
        [HEAR_HELM] = {TOPIC_INPUT, hear_helm},
        [HEAR_SHIELD] = {TOPIC_COLLISION, hear_shield},
        [HEAR_IMPACT] = {TOPIC_COLLISION, hear_impact},
        [HEAR_GRUDGE] = {TOPIC_COLLISION, hear_grudge},
        [HEAR_DAMAGE] = {TOPIC_COLLISION, hear_damage}};
    events->handlers = handlers;
    events->handler_count = HANDLER_COUNT;
    events_subscribe(events, HEAR_JOIN, NO_ENTITY);
    events_subscribe(events, HEAR_IMPACT, NO_ENTITY);
    events_subscribe(events, HEAR_GRUDGE, NO_ENTITY);
    events_subscribe(events, HEAR_DAMAGE, NO_ENTITY);
}

void rules_take_input(struct belt *game, uint32_t seat, const struct belt_input *input)
{
    entity pilot = game->pilots.id[seat];
    if (input && !game->ships.is_human[ship_of(game, seat)])
        events_publish(&game->events, game, &(struct event){.topic = TOPIC_JOIN, .subject = pilot});
    events_publish(&game->events, game,
                   &(struct event){.topic = TOPIC_INPUT, .subject = pilot, .data = input});
}

/* A player's shots do three times the harm, to make up for the AI's perfect aim. */
static void apply_shot_hit(struct belt *game, const struct change *change)
{
    uint32_t pilot = game->shots.pilot[row_of(game, change->other, KIND_SHOT)];
    entity_destroy(&game->entities, change->other);
    events_publish(&game->events, game,
                   &(struct event){.topic = TOPIC_COLLISION,
                                   .subject = change->subject,
                                   .cause = game->pilots.id[pilot],
                                   .place = change->place,
                                   .amount = game->ships.is_human[ship_of(game, pilot)] ? 3 : 1});
}

/* An earlier change may have destroyed the subject. Then its id finds nothing, and nothing happens:
 * a shot that was to hit it flies on. */
void rules_apply(void *context, const struct change *change)
{
    struct belt *game = context;
    uint32_t ship = row_of(game, change->subject, KIND_SHIP);
    uint32_t asteroid = row_of(game, change->subject, KIND_ASTEROID);
    if (change->kind == CHANGE_LOST) {
        if (asteroid != NO_ROW)
            remove_asteroid(game, asteroid, false);
        else
            entity_destroy(&game->entities, change->subject);
    } else if (ship == NO_ROW && asteroid == NO_ROW) {
        return;
    } else if (change->kind == CHANGE_SHOT_HIT) {
        apply_shot_hit(game, change);
    } else if (change->kind == CHANGE_CRASH) {
        events_publish(&game->events, game,
                       &(struct event){.topic = TOPIC_COLLISION,
                                       .subject = change->subject,
                                       .place = change->place,
                                       .amount = change->amount * 2});
    } else if (change->kind == CHANGE_FIRE) {
        spawn_shot(game, game->ships.pilot[ship], change->place, change->velocity, SHOT_TICKS);
    } else {
        advance_route(game, game->ships.pilot[ship]);
    }
}
