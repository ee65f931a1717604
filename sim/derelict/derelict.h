/* The input and the state. The state is flat: it has no pointers, no padding and no unions, and
 * what is not in use is zero. Members named *_tick hold a value of round.tick. */
#ifndef DERELICT_DERELICT_H
#define DERELICT_DERELICT_H

#include "contacts.h"
#include "fx.h"
#include "rng.h"
#include "shots.h"
#include "world.h"

enum button { BUTTON_FIRE = 1, BUTTON_USE = 2, BUTTON_SWAP = 4 };

enum { STICK_MAX = 127 };

/* Any bytes are a valid input. */
struct derelict_input {
    int8_t move_x, move_y;
    int8_t aim_x, aim_y; /* at rest, the marine faces the way it walks */
    uint8_t buttons;
};

enum marine_status { MARINE_ABSENT, MARINE_ACTIVE, MARINE_DOWN, MARINE_ESCAPED };

struct marine {
    enum marine_status status;
    struct handle body;
    struct vec facing;
    int32_t health;
    enum weapon weapon;
    int32_t next_shot_tick;
    int32_t revive_progress;
    uint32_t kills;
    struct derelict_input held; /* the latest input */
    uint8_t unused[3];
};

enum creature_kind { CREATURE_NONE, CREATURE_BEAST, CREATURE_CREEP };

struct creature {
    enum creature_kind kind;
    struct handle body; /* it faces along its velocity */
    int32_t health;
    int32_t next_bite_tick;
    struct vec destination; /* where it roams to when it has no prey */
};

struct creatures {
    struct creature all[POOL_SLOTS];
    struct pool pool;
    int32_t beasts, creeps; /* how many are alive */
    int32_t next_beast_tick, next_breach;
};

enum door_status { DOOR_NONE, DOOR_CLOSED, DOOR_OPEN, DOOR_BROKEN };

enum { DOOR_SLIDE_TICKS = 8 };

struct door {
    enum door_status status;
    struct handle body, sensor;
    int32_t health;
    int32_t crew_near;
    int32_t slide; /* from 0, shut, to DOOR_SLIDE_TICKS */
};

struct sentry {
    struct handle body;
    struct handle target; /* a creature */
    struct vec facing;
    int32_t ammo;
};

struct fence {
    struct handle body;
    int32_t next_zap_tick; /* it is dark until then */
};

/* A data core to download, or a breach to seal. */
struct task {
    struct handle body;
    int32_t work_left; /* in ticks of one marine; 0 when done */
};

enum scientist_status {
    SCIENTIST_NONE,
    SCIENTIST_HIDING,
    SCIENTIST_FOLLOWING,
    SCIENTIST_RESCUED,
    SCIENTIST_DEAD
};

struct scientist {
    enum scientist_status status;
    struct handle body;
    struct handle leader; /* a marine's body */
    int32_t health;
};

enum outcome { OUTCOME_OPEN, OUTCOME_WON, OUTCOME_LOST };

struct round {
    uint32_t number; /* from 1 */
    int32_t tick;
    enum outcome outcome;
    int32_t end_tick;
    int32_t cores_downloaded, scientists_rescued, scientists_dead, marines_escaped;
};

struct score {
    uint32_t wins, losses;
};

struct derelict {
    struct rng rng;
    struct score score;
    struct round round;
    struct marine marines[MAX_MARINES]; /* by seat */
    struct scientist scientists[MAX_SCIENTISTS];
    struct task cores[MAX_CORES];
    struct task breaches[MAX_BREACHES];
    struct door doors[MAX_CORRIDORS]; /* by corridor */
    struct sentry sentries[MAX_SENTRIES];
    struct fence fences[MAX_FENCES];
    struct creatures creatures;
    struct shots shots;
    struct bodies bodies;
    struct contacts contacts;
    struct fx fx;
};

/* For the handle that a living thing holds to its own body, which is never stale. */
static inline struct body *body_of(struct derelict *game, struct handle body)
{
    return &game->bodies.all[body.slot];
}

static inline struct vec position_of(const struct derelict *game, struct handle body)
{
    return game->bodies.all[body.slot].position;
}

/* True on one tick in every `period`, and on different ones for neighbouring indices. Decisions are
 * costly and need not be made every tick, so they take turns. */
static inline bool takes_turn(const struct derelict *game, uint32_t index, uint32_t period)
{
    return ((uint32_t)game->round.tick + index) % period == 0;
}

#endif
