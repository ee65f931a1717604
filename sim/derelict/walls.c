#include "walls.h"

enum { HALF_TILE = FIXED_ONE / 2 };

static bool has_wall(uint32_t walls, enum side side)
{
    return (walls >> side & 1) != 0;
}

/* The low edge of the tile that holds a coordinate. */
static int32_t tile_edge(int32_t coordinate)
{
    return (int32_t)((uint32_t)coordinate / FIXED_ONE * FIXED_ONE);
}

struct vec walls_push_out(const struct ship *ship, const struct shape *shape, struct vec position)
{
    uint32_t walls = ship->tiles[ship_tile_at(position)].walls;
    struct vec middle = {tile_edge(position.x) + HALF_TILE, tile_edge(position.y) + HALF_TILE};
    struct vec reach = shape_reach(shape);

    /* Only the walls round the nearest corner of the tile are within reach. */
    bool east = position.x >= middle.x;
    bool south = position.y >= middle.y;
    bool wall_x = has_wall(walls, east ? EAST : WEST);
    bool wall_y = has_wall(walls, south ? SOUTH : NORTH);
    struct vec play = {wall_x ? HALF_TILE - reach.x : HALF_TILE,
                       wall_y ? HALF_TILE - reach.y : HALF_TILE};
    position.x = fixed_clamp(position.x, middle.x - play.x, middle.x + play.x);
    position.y = fixed_clamp(position.y, middle.y - play.y, middle.y + play.y);

    /* A diagonal tile counts only if it juts out, or bodies would snag on a flat wall's seams. */
    static const enum side diagonals[2][2] = {{NORTH_WEST, NORTH_EAST}, {SOUTH_WEST, SOUTH_EAST}};
    enum side diagonal = diagonals[south][east];
    bool juts_out = has_wall(walls, diagonal) && !wall_x && !wall_y;
    if (!juts_out) return position;

    struct vec step = ship_side_step(diagonal);
    struct vec wall = {middle.x + step.x * FIXED_ONE, middle.y + step.y * FIXED_ONE};
    struct shape block = shape_box((struct vec){HALF_TILE, HALF_TILE});
    struct overlap overlap;
    if (!shapes_overlap(shape, &block, vec_sub(position, wall), &overlap)) return position;
    return vec_add(position, vec_scale(overlap.normal, overlap.depth));
}

/* How far along the ray one coordinate leaves the tile whose low edge is `edge`. */
static int64_t distance_out(int32_t edge, int32_t origin, int32_t direction)
{
    if (direction == 0) return RAY_MISS;
    int32_t boundary = direction > 0 ? edge + FIXED_ONE : edge;
    return (int64_t)(boundary - origin) * FIXED_ONE / direction;
}

int32_t walls_cast(const struct ship *ship, const struct ray *ray)
{
    struct vec tile = {tile_edge(ray->origin.x), tile_edge(ray->origin.y)};
    int64_t distance = 0;
    while (ship_room_at(ship, tile) != NO_ROOM) {
        int64_t out_x = distance_out(tile.x, ray->origin.x, ray->direction.x);
        int64_t out_y = distance_out(tile.y, ray->origin.y, ray->direction.y);
        distance = out_x < out_y ? out_x : out_y;
        if (distance > ray->length) return RAY_MISS;
        if (out_x < out_y) {
            tile.x += ray->direction.x > 0 ? FIXED_ONE : -FIXED_ONE;
        } else {
            tile.y += ray->direction.y > 0 ? FIXED_ONE : -FIXED_ONE;
        }
    }
    return (int32_t)distance;
}
