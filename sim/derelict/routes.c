#include "routes.h"

#include <string.h>

enum { UNREACHED = 255, DIAGONAL = 2896 /* FIXED_ONE over the square root of 2 */ };

/* Marks the four tiles round each hub. A route may start on one, but never crosses one. */
static void mark_hubs(const struct ship *ship, bool is_hub[SHIP_TILES])
{
    memset(is_hub, 0, SHIP_TILES * sizeof *is_hub);
    for (uint32_t room = 0; room < SHIP_ROOMS; room++) {
        uint32_t tile = ship_tile_at(ship->rooms[room].hub);
        is_hub[tile] = true;
        for (uint32_t side = WEST; side <= NORTH; side++) is_hub[ship_neighbour(tile, side)] = true;
    }
}

/* A breadth-first search outwards from the room, without diagonals. */
static void count_steps(struct route *field, const struct ship *ship, const bool *is_hub,
                        uint32_t room)
{
    uint16_t queue[SHIP_TILES];
    uint32_t queued = 0;
    for (uint32_t tile = 0; tile < SHIP_TILES; tile++) {
        bool is_goal = ship->tiles[tile].room == room;
        field[tile] = (struct route){is_goal ? 0 : UNREACHED, EAST};
        if (is_goal) queue[queued++] = (uint16_t)tile;
    }
    for (uint32_t next = 0; next < queued; next++) {
        uint32_t tile = queue[next];
        for (uint32_t side = EAST; side < SIDES; side += 2) {
            uint32_t other = ship_neighbour(tile, side);
            if (ship->tiles[other].room == NO_ROOM || field[other].steps != UNREACHED) continue;
            field[other].steps = (uint8_t)fixed_min(field[tile].steps + 1, UNREACHED - 1);
            if (!is_hub[other]) queue[queued++] = (uint16_t)other;
        }
    }
}

/* Points a tile at its neighbour nearest the goal. Diagonals never cut a wall's corner. */
static void choose_side(struct route *field, const struct ship *ship, const bool *is_hub,
                        uint32_t tile)
{
    uint32_t walls = ship->tiles[tile].walls;
    uint32_t beside_walls = (walls << 1 | walls >> 1 | walls << (SIDES - 1)) & 0xaaU;
    uint32_t blocked = walls | beside_walls;
    uint32_t fewest = UNREACHED;
    for (uint32_t side = 0; side < SIDES; side++) {
        uint32_t other = ship_neighbour(tile, side);
        if ((blocked >> side & 1) || is_hub[other] || field[other].steps >= fewest) continue;
        fewest = field[other].steps;
        field[tile].side = (uint8_t)side;
    }
}

void routes_build(struct routes *routes, const struct ship *ship)
{
    bool is_hub[SHIP_TILES];
    mark_hubs(ship, is_hub);
    for (uint32_t room = 0; room < SHIP_ROOMS; room++) {
        struct route *field = routes->to_room[room];
        count_steps(field, ship, is_hub, room);
        for (uint32_t tile = 0; tile < SHIP_TILES; tile++) {
            if (ship->tiles[tile].room != NO_ROOM) choose_side(field, ship, is_hub, tile);
        }
    }
}

struct vec routes_velocity(const struct routes *routes, const struct ship *ship, struct vec from,
                           struct vec to, int32_t speed)
{
    struct route route = routes->to_room[ship_room_at(ship, to)][ship_tile_at(from)];
    if (route.steps == 0) return vec_resize(vec_sub(to, from), speed);

    struct vec step = ship_side_step(route.side);
    int32_t along_axis = route.side % 2 ? speed * DIAGONAL / FIXED_ONE : speed;
    return (struct vec){step.x * along_axis, step.y * along_axis};
}

int32_t routes_distance(const struct routes *routes, const struct ship *ship, struct vec from,
                        struct vec to)
{
    /* The map counts steps only as far as the goal's room; the direct way stands in for the rest.
     */
    struct route route = routes->to_room[ship_room_at(ship, to)][ship_tile_at(from)];
    int32_t direct = fixed_abs(to.x - from.x) + fixed_abs(to.y - from.y);
    return route.steps * FIXED_ONE + direct / 2;
}
