/* The input and the state. */
#ifndef BELT_STATE_H
#define BELT_STATE_H

#include "world.h"

#include "engine/dice.h"
#include "engine/entities.h"
#include "engine/events.h"
#include "engine/heap.h"
#include "engine/jobs.h"
#include "engine/resources.h"

enum { BUTTON_FIRE = 1, BUTTON_BOOST = 2 };
enum { STICK_REST = 16, STICK_FULL = 127 };

struct belt_input {
    int8_t move_x, move_y;
    int8_t aim_x, aim_y; /* at rest, the ship turns the way it is steered */
    uint8_t buttons;
};

enum {
    ASTEROID_ROWS = MAX_ASTEROIDS + MAX_ASTEROIDS / 50 + MAX_PLACED,
    TURRET_ROWS = MAX_SHIPS * (MAX_MOUNTS + 1),
    SPARK_ROWS = 768,
    BLAST_ROWS = 256,
    MAX_WAYPOINTS = 8,
    MAX_GRUDGES = 8,
    WARP_TICKS = LOAD_TICKS + 10,
    SHOT_TICKS = 140,
    SHOT_SPEED = 8,
    SPEED_LIMIT = 10 /* of asteroids and ships */
};

enum kind { KIND_ASTEROID, KIND_SHIP, KIND_TURRET, KIND_SHOT, KIND_PILOT };

/* What is solid: the asteroids, and the first columns of the ships. */
struct bodies {
    struct table table;
    entity *id;
    float *x, *y, *vx, *vy, *facing_x, *facing_y, *radius, *health;
    uint32_t *model;
    uint32_t *arrives; /* the tick; until then it is warping in, and its model may not be read */
};

struct ships {
    struct bodies body;
    uint32_t *pilot; /* a row, since pilots never die */
    uint32_t *is_human;
    float *shield;
    int32_t *move_x, *move_y, *aim_x, *aim_y; /* a player's input, or the AI's */
    uint32_t *buttons;
    entity *target;
};

/* Children of ships. Mount 0 is the gun in the nose, which the pilot fires; the others aim alone.
 */
struct turrets {
    struct table table;
    entity *id, *parent;
    uint32_t *mount;
    float *x, *y, *aim_x, *aim_y;
    uint32_t *fired; /* the tick */
};

struct shots {
    struct table table;
    entity *id;
    float *x, *y, *vx, *vy;
    uint32_t *expires, *pilot;
};

/* Pilot n flies for fleet n modulo their number, and is the player of seat n while there is one. */
struct pilots {
    struct table table;
    entity *id, *ship;
    uint32_t *kills, *assists, *deaths;
};

enum blast_kind { BLAST_CHIP, BLAST_HIT, BLAST_SHIELD, BLAST_RUBBLE, BLAST_WRECK, BLAST_KINDS };

/* What the effects have yet to show. */
struct blasts {
    struct table table;
    float *x, *y, *size;
    uint32_t *kind, *fleet;
};

/* The flash of a blast, or a piece that flies from it. */
struct sparks {
    struct table table;
    float *x, *y, *vx, *vy;
    uint32_t *expires;
    uint32_t *look; /* see subsystems.h */
};

struct belt {
    const struct world *world;
    uint32_t tick;
    struct dice dice;
    struct entities entities;
    struct bodies asteroids;
    struct ships ships;
    struct turrets turrets;
    struct shots shots;
    struct pilots pilots;
    struct sparks sparks;
    struct blasts blasts;             /* in the frame arena, for the next tick to read */
    struct handle routes[MAX_SHIPS];  /* by pilot: waypoints, of which the last is the next */
    struct handle grudges[MAX_SHIPS]; /* by pilot: the other pilots who have hit its ship */
    struct events events;
    struct resources models;

    /* Machinery, which is neither saved nor hashed. */
    void *memory; /* the one allocation */
    struct heap heap;
    struct frame_arena frames;
    struct jobs jobs;
};

/* Sets up a zeroed state, with nothing in it. Returns false if there is no memory. */
bool state_open(struct belt *game, const struct world *world);
void state_close(struct belt *game);

/* Turns to the other half of the frame arena, with no blasts in it. The old ones stay readable. */
struct arena *state_next_frame(struct belt *game);

void state_describe(const struct belt *game, simctl_visitor *visitor);
void state_stream(struct belt *game, struct stream *stream);

/* A pair of columns, as a vector. */
#define VEC_AT(xs, ys, row) vec((xs)[row], (ys)[row])
#define PLACE(rows, row) VEC_AT((rows)->x, (rows)->y, row)
#define VELOCITY(rows, row) VEC_AT((rows)->vx, (rows)->vy, row)
#define FACING(rows, row) VEC_AT((rows)->facing_x, (rows)->facing_y, row)

static inline void put_vec(float *xs, float *ys, uint32_t row, struct vec value)
{
    xs[row] = value.x;
    ys[row] = value.y;
}

#define BODY(member) COLUMN(struct bodies, member)
#define SHIP(member) COLUMN(struct ships, member)
#define BODY_COLUMNS (COLUMN_AT(sizeof(struct bodies)) - 1)

static inline uint32_t fleet_of(const struct scene *scene, uint32_t pilot)
{
    return pilot % scene->fleet_count;
}

/* At most 1 long, and zero at rest. */
static inline struct vec stick_vec(int32_t x, int32_t y)
{
    if (x * x + y * y <= STICK_REST * STICK_REST) return vec(0, 0);
    return vec_limit(vec((float)x / STICK_FULL, (float)y / STICK_FULL), 1);
}

/* Where to fire from one place, to hit what is at another and keeps its velocity. */
static inline struct vec lead_target(struct vec from, struct vec place, struct vec velocity)
{
    struct vec apart = vec_sub(place, from);
    return vec_unit(vec_along(apart, velocity, vec_length(apart) / SHOT_SPEED), vec(1, 0));
}

#endif
