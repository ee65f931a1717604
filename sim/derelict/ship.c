/* The hull is a grid of bays with one room in each. A random spanning tree of corridors joins the
 * rooms, and a few more corridors make loops. */
#include "ship.h"

#include "rng.h"

#include <string.h>

enum {
    BAY_COLUMNS = 5,
    BAY_ROWS = 4,
    BAY_WIDTH = SHIP_WIDTH / BAY_COLUMNS,
    BAY_HEIGHT = SHIP_HEIGHT / BAY_ROWS,
    MIN_ROOM_REACH = 4, /* tiles from the hub to a wall: keeps the corners clear of corridors */
    LOOP_PERCENT = 45,
    SHIP_STREAM = 0
};

/* The room in each bay. The bow, on the right, is narrower. */
static const uint8_t bays[BAY_ROWS][BAY_COLUMNS] = {
    {0, 1, 2, 3, NO_ROOM},
    {4, 5, 6, 7, 8},
    {9, 10, 11, 12, 13},
    {14, 15, 16, 17, NO_ROOM},
};

/* Two rooms that a corridor could join. `to` is east or south of `from`. */
struct link {
    uint8_t from, to;
};

static void carve(struct ship *ship, struct vec low, struct vec high, uint8_t room)
{
    for (int32_t y = low.y; y < high.y; y += FIXED_ONE) {
        for (int32_t x = low.x; x < high.x; x += FIXED_ONE) {
            ship->tiles[ship_tile_at((struct vec){x, y})].room = room;
        }
    }
}

static void add_room(struct ship *ship, struct rng *rng, int32_t column, int32_t row)
{
    uint8_t index = bays[row][column];
    struct room *room = &ship->rooms[index];
    room->hub.x = (column * BAY_WIDTH + BAY_WIDTH / 2) * FIXED_ONE;
    room->hub.y = (row * BAY_HEIGHT + BAY_HEIGHT / 2) * FIXED_ONE;
    room->low.x = room->hub.x - rng_between(rng, MIN_ROOM_REACH, BAY_WIDTH / 2 - 1) * FIXED_ONE;
    room->low.y = room->hub.y - rng_between(rng, MIN_ROOM_REACH, BAY_HEIGHT / 2 - 1) * FIXED_ONE;
    room->high.x = room->hub.x + rng_between(rng, MIN_ROOM_REACH, BAY_WIDTH / 2 - 1) * FIXED_ONE;
    room->high.y = room->hub.y + rng_between(rng, MIN_ROOM_REACH, BAY_HEIGHT / 2 - 1) * FIXED_ONE;
    room->first_corner = rng_below(rng, CORNERS);
    carve(ship, room->low, room->high, index);
}

static void add_corridor(struct ship *ship, struct rng *rng, struct link link)
{
    struct vec from = ship->rooms[link.from].hub;
    struct vec to = ship->rooms[link.to].hub;
    bool runs_east = from.y == to.y;
    struct vec axis = runs_east ? (struct vec){FIXED_ONE, 0} : (struct vec){0, FIXED_ONE};
    struct vec across = {axis.y, axis.x};

    struct vec shift = vec_scale(across, rng_between(rng, -1, 1) * FIXED_ONE);
    struct vec half_width = vec_scale(across, CORRIDOR_HALF_WIDTH);
    from = vec_add(from, shift);
    to = vec_add(to, shift);
    struct vec gate = {(from.x + to.x) / 2, (from.y + to.y) / 2};

    carve(ship, vec_sub(from, half_width), vec_add(gate, half_width), link.from);
    carve(ship, vec_sub(gate, half_width), vec_add(to, half_width), link.to);
    ship->corridors[ship->corridor_count++] = (struct corridor){gate, axis};
}

static uint32_t list_links(struct link links[MAX_CORRIDORS])
{
    uint32_t count = 0;
    for (uint32_t row = 0; row < BAY_ROWS; row++) {
        for (uint32_t column = 0; column < BAY_COLUMNS; column++) {
            uint8_t room = bays[row][column];
            uint8_t east = column + 1 < BAY_COLUMNS ? bays[row][column + 1] : NO_ROOM;
            uint8_t south = row + 1 < BAY_ROWS ? bays[row + 1][column] : NO_ROOM;
            if (room != NO_ROOM && east != NO_ROOM) links[count++] = (struct link){room, east};
            if (room != NO_ROOM && south != NO_ROOM) links[count++] = (struct link){room, south};
        }
    }
    return count;
}

/* Kruskal's algorithm: rooms that are already joined share a group. */
static void join_rooms(struct ship *ship, struct rng *rng)
{
    struct link links[MAX_CORRIDORS];
    uint8_t order[MAX_CORRIDORS];
    uint8_t groups[SHIP_ROOMS];
    uint32_t count = list_links(links);
    rng_permutation(rng, order, count);
    for (uint32_t room = 0; room < SHIP_ROOMS; room++) groups[room] = (uint8_t)room;

    for (uint32_t i = 0; i < count; i++) {
        struct link link = links[order[i]];
        uint8_t kept = groups[link.from];
        uint8_t merged = groups[link.to];
        if (kept == merged && rng_below(rng, 100) >= LOOP_PERCENT) continue;
        add_corridor(ship, rng, link);
        for (uint32_t room = 0; room < SHIP_ROOMS; room++) {
            if (groups[room] == merged) groups[room] = kept;
        }
    }
}

static void note_walls(struct ship *ship)
{
    for (uint32_t tile = 0; tile < SHIP_TILES; tile++) {
        if (ship->tiles[tile].room == NO_ROOM) continue;
        for (uint32_t side = 0; side < SIDES; side++) {
            if (ship->tiles[ship_neighbour(tile, side)].room != NO_ROOM) continue;
            ship->tiles[tile].walls |= (uint8_t)(1U << side);
        }
    }
}

void ship_generate(struct ship *ship, uint64_t seed)
{
    struct rng rng = rng_seeded(seed, SHIP_STREAM);
    memset(ship, 0, sizeof *ship);
    for (uint32_t tile = 0; tile < SHIP_TILES; tile++) ship->tiles[tile].room = NO_ROOM;

    for (int32_t row = 0; row < BAY_ROWS; row++) {
        for (int32_t column = 0; column < BAY_COLUMNS; column++) {
            if (bays[row][column] != NO_ROOM) add_room(ship, &rng, column, row);
        }
    }
    join_rooms(ship, &rng);
    note_walls(ship);
    ship->airlock_room = bays[rng_below(&rng, BAY_ROWS)][0];
}

struct vec ship_corner(const struct room *room, enum corner corner, struct vec inset)
{
    uint32_t place = (room->first_corner + (uint32_t)corner) % CORNERS;
    return (struct vec){place % 2 ? room->high.x - inset.x : room->low.x + inset.x,
                        place / 2 ? room->high.y - inset.y : room->low.y + inset.y};
}
