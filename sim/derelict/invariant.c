#include "invariant.h"

#include <string.h>

typedef const char *rule_check(const struct derelict *game, const struct world *world);

static bool owns(const struct derelict *game, struct handle handle, enum layer layer,
                 uint32_t owner)
{
    if (!bodies_hold(&game->bodies, handle)) return false;
    const struct body *body = &game->bodies.all[handle.slot];
    return body->layer == layer && body->owner == owner;
}

static bool in_range(int32_t value, int32_t low, int32_t high)
{
    return value >= low && value <= high;
}

static const char *check_movers(const struct derelict *game, const struct world *world)
{
    uint32_t count = 0;
    for (struct slots left = game->bodies.movers.live; slots_any(left); count++) {
        const struct body *body = &game->bodies.all[slots_pop(&left)];
        if (ship_room_at(&world->ship, body->position) == NO_ROOM) return "a body is inside a wall";
    }
    return count == game->bodies.movers.count ? NULL : "the count of moving bodies is wrong";
}

static const char *check_marines(const struct derelict *game, const struct world *world)
{
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        const struct marine *marine = &game->marines[seat];
        if (marine->status == MARINE_ABSENT || marine->status == MARINE_ESCAPED) {
            if (!handle_is_null(marine->body)) return "a marine who is gone still has a body";
            continue;
        }
        if (!owns(game, marine->body, LAYER_MARINE, seat)) return "a marine has lost its body";
        if (!in_range(marine->health, 0, world->rules.marine_health) ||
            (marine->health == 0) != (marine->status == MARINE_DOWN)) {
            return "a marine's health does not fit its status";
        }
    }
    return NULL;
}

static const char *check_creatures(const struct derelict *game, const struct world *world)
{
    const struct creatures *creatures = &game->creatures;
    const struct rules *rules = &world->rules;
    int32_t beasts = 0;
    int32_t creeps = 0;
    for (struct slots left = creatures->pool.live; slots_any(left);) {
        uint32_t slot = slots_pop(&left);
        const struct creature *creature = &creatures->all[slot];
        bool is_beast = creature->kind == CREATURE_BEAST;
        beasts += is_beast;
        creeps += creature->kind == CREATURE_CREEP;
        if (!owns(game, creature->body, is_beast ? LAYER_BEAST : LAYER_CREEP, slot)) {
            return "a creature has lost its body";
        }
        if (!in_range(creature->health, 1, is_beast ? rules->beast_health : rules->creep_health)) {
            return "a creature's health is out of range";
        }
    }
    if (beasts != creatures->beasts || creeps != creatures->creeps) {
        return "the count of creatures is wrong";
    }
    if (beasts > rules->max_beasts || creeps > rules->creeps) return "there are too many creatures";
    return NULL;
}

static const char *check_shots(const struct derelict *game, const struct world *world)
{
    (void)world;
    const struct shots *shots = &game->shots;
    uint8_t users[POOL_SLOTS] = {0};
    for (struct slots left = shots->pool.live; slots_any(left);) {
        const struct shot *shot = &shots->all[slots_pop(&left)];
        if (!pool_holds(&shots->profile_pool, shot->profile)) return "a shot has lost its profile";
        const struct shot_properties *properties = &shots->profiles[shot->profile.slot].properties;
        if (!in_range(shot->range_left, 1, properties->range) ||
            shot->pierced > properties->pierce) {
            return "a shot has gone farther than it may";
        }
        users[shot->profile.slot]++;
    }
    for (struct slots left = shots->profile_pool.live; slots_any(left);) {
        uint32_t slot = slots_pop(&left);
        if (users[slot] == 0 || users[slot] != shots->profiles[slot].users) {
            return "a shot profile's count of users is wrong";
        }
    }
    return NULL;
}

static const char *check_doors(const struct derelict *game, const struct world *world)
{
    int32_t sensed[MAX_CORRIDORS] = {0};
    for (uint32_t i = 0; i < game->contacts.count; i++) {
        struct handle listener = game->contacts.all[i].listener;
        if (!bodies_hold(&game->bodies, listener)) continue;
        const struct body *body = &game->bodies.all[listener.slot];
        if (body->layer == LAYER_DOOR_SENSOR) sensed[body->owner]++;
    }
    for (uint32_t i = 0; i < MAX_CORRIDORS; i++) {
        const struct door *door = &game->doors[i];
        if (door->crew_near != sensed[i]) return "a door has miscounted the crew near it";
        if (door->status == DOOR_NONE || door->status == DOOR_BROKEN) continue;
        if (!owns(game, door->body, LAYER_DOOR, i)) return "a door has lost its body";
        if (!in_range(door->health, 1, world->rules.door_health)) {
            return "a door's health is out of range";
        }
        if (game->bodies.all[door->body.slot].is_trigger != (door->status == DOOR_OPEN)) {
            return "a door's body does not fit its status";
        }
    }
    return NULL;
}

static const char *check_supplies(const struct derelict *game, const struct world *world)
{
    const struct rules *rules = &world->rules;
    int32_t downloaded = 0;
    for (int32_t i = 0; i < rules->cores; i++) {
        if (game->cores[i].work_left < 0) return "a core is more than downloaded";
        downloaded += game->cores[i].work_left == 0;
    }
    if (downloaded != game->round.cores_downloaded) return "the count of cores is wrong";
    for (int32_t i = 0; i < rules->breaches; i++) {
        if (game->breaches[i].work_left < 0) return "a breach is more than sealed";
    }
    for (int32_t i = 0; i < rules->sentries; i++) {
        if (!in_range(game->sentries[i].ammo, 0, rules->sentry_ammo)) {
            return "a sentry's ammo is out of range";
        }
    }
    return NULL;
}

/* Counts the owners of moving bodies, which finds a body that was leaked. */
static const char *check_census(const struct derelict *game, const struct world *world)
{
    uint32_t owners = game->creatures.pool.count + (uint32_t)world->rules.crates;
    int32_t rescued = 0;
    int32_t dead = 0;
    for (uint32_t i = 0; i < (uint32_t)world->rules.scientists; i++) {
        const struct scientist *scientist = &game->scientists[i];
        rescued += scientist->status == SCIENTIST_RESCUED;
        dead += scientist->status == SCIENTIST_DEAD;
        if (scientist->status == SCIENTIST_RESCUED || scientist->status == SCIENTIST_DEAD) continue;
        if (!owns(game, scientist->body, LAYER_SCIENTIST, i))
            return "a scientist has lost its body";
        owners++;
    }
    if (rescued != game->round.scientists_rescued || dead != game->round.scientists_dead) {
        return "the count of scientists is wrong";
    }
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        owners += !handle_is_null(game->marines[seat].body);
    }
    return owners == game->bodies.movers.count ? NULL : "a moving body has no owner";
}

static const char *check_score(const struct derelict *game, const struct world *world)
{
    const struct round *round = &game->round;
    bool is_open = round->outcome == OUTCOME_OPEN;
    if (game->score.wins + game->score.losses + is_open != round->number) {
        return "the score does not add up to the rounds played";
    }
    return is_open && round->tick >= world->rules.round_ticks ? "a round has overrun" : NULL;
}

static bool vacant_slots_are_zero(const struct pool *pool, const void *array, size_t slot_size)
{
    static const struct body zeros; /* the largest kind of slot */
    for (struct slots left = {~pool->live.low, ~pool->live.high}; slots_any(left);) {
        const unsigned char *slot = (const unsigned char *)array + slots_pop(&left) * slot_size;
        if (memcmp(slot, &zeros, slot_size) != 0) return false;
    }
    return true;
}

static const char *check_vacant_slots(const struct derelict *game, const struct world *world)
{
    (void)world;
    bool clean =
        vacant_slots_are_zero(&game->bodies.movers, game->bodies.all, sizeof(struct body)) &&
        vacant_slots_are_zero(&game->creatures.pool, game->creatures.all,
                              sizeof(struct creature)) &&
        vacant_slots_are_zero(&game->shots.pool, game->shots.all, sizeof(struct shot));
    return clean ? NULL : "a vacant slot is not zero";
}

const char *derelict_invariant(const struct derelict *game, const struct world *world)
{
    static const struct {
        rule_check *check;
        uint32_t period;
    } checks[] = {
        {check_movers, 1},    {check_marines, 1}, {check_shots, 1},
        {check_score, 1},     {check_census, 1},  {check_supplies, 1},
        {check_creatures, 4}, {check_doors, 4},   {check_vacant_slots, INVARIANT_PERIOD},
    };
    for (uint32_t i = 0; i < sizeof checks / sizeof checks[0]; i++) {
        if (!takes_turn(game, i, checks[i].period)) continue;
        const char *broken = checks[i].check(game, world);
        if (broken) return broken;
    }
    return NULL;
}
