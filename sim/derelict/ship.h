/* The ship's deck: rooms, corridors and walls, generated from the seed. */
#ifndef DERELICT_SHIP_H
#define DERELICT_SHIP_H

#include "fixed.h"

enum {
    SHIP_WIDTH = 80, /* in tiles */
    SHIP_HEIGHT = 56,
    SHIP_TILES = SHIP_WIDTH * SHIP_HEIGHT,
    SHIP_ROOMS = 18,
    MAX_CORRIDORS = 27,
    CORRIDOR_HALF_WIDTH = FIXED_ONE,
    NO_ROOM = 255
};

/* A tile's neighbours, clockwise. The odd ones are diagonal. */
enum side { EAST, SOUTH_EAST, SOUTH, SOUTH_WEST, WEST, NORTH_WEST, NORTH, NORTH_EAST, SIDES };

struct tile {
    uint8_t room;  /* NO_ROOM for a wall; each half of a corridor counts as its room */
    uint8_t walls; /* a bit for each side with a wall */
};

/* The corners of a room that are set aside for each kind of fitting. */
enum corner { CORNER_TANK, CORNER_BREACH, CORNER_SENTRY, CORNER_CRATE, CORNERS };

struct room {
    struct vec low, high; /* the floor's edges */
    struct vec hub;       /* near the middle; paths lead round it, so things may stand there */
    uint32_t first_corner;
};

struct corridor {
    struct vec gate; /* where a door or a fence goes */
    struct vec axis; /* the direction in which it runs */
};

struct ship {
    struct tile tiles[SHIP_TILES];
    struct room rooms[SHIP_ROOMS];
    struct corridor corridors[MAX_CORRIDORS];
    uint32_t corridor_count;
    uint32_t airlock_room;
};

/* Every room can be reached from every other, and the outermost tiles are walls. */
void ship_generate(struct ship *ship, uint64_t seed);

/* The point that lies `inset` from the two walls of a corner. */
struct vec ship_corner(const struct room *room, enum corner corner, struct vec inset);

/* The offset, in tiles, of the neighbour on that side. */
static inline struct vec ship_side_step(uint32_t side)
{
    static const struct vec steps[SIDES] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                            {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    return steps[side];
}

static inline uint32_t ship_neighbour(uint32_t tile, uint32_t side)
{
    struct vec step = ship_side_step(side);
    return (uint32_t)((int32_t)tile + step.y * SHIP_WIDTH + step.x);
}

/* The tile under a point. Outside the map that is tile 0, which is a wall. */
static inline uint32_t ship_tile_at(struct vec point)
{
    uint32_t column = (uint32_t)point.x / FIXED_ONE;
    uint32_t row = (uint32_t)point.y / FIXED_ONE;
    return column < SHIP_WIDTH && row < SHIP_HEIGHT ? row * SHIP_WIDTH + column : 0;
}

static inline uint32_t ship_room_at(const struct ship *ship, struct vec point)
{
    return ship->tiles[ship_tile_at(point)].room;
}

#endif
