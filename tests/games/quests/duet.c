/* Two players, each in a wing of their own. A gate is open only while the other player stands on
 * its plate, so they must let each other through in turn. Whoever leaves or treads on a trap starts
 * again. */
#include "quest.h"

enum { WIDTH = 29, HEIGHT = 7 };

/* Plates are a to f, and their gates A to F. */
static const char wings[2][HEIGHT][WIDTH + 1] = {
    {"#############################", "#      #    b #  ^   #      #",
     "#  ^   #  ^   C      #  ^   #", "#      #      #   ^  #     !#",
     "#   ^  A   ^  #      E   ^  #", "#      #      #d     #f     #",
     "#############################"},
    {"#############################", "#     a#      #     e#      #",
     "#   ^  #   ^  #  ^   F  ^   #", "#      B      #      #     !#",
     "#  ^   #  ^   D   ^  #   ^  #", "#      #c     #      #      #",
     "#############################"}};

struct player {
    uint8_t x, y, facing;
    bool is_here;
};

struct game {
    struct scenery scenery;
    struct player players[2];
    uint32_t mishaps;
    bool is_over;
};

static char tile_under(const struct game *game, uint32_t seat)
{
    return wings[seat][game->players[seat].y][game->players[seat].x];
}

static void walk(struct game *game, uint32_t seat, struct pad pad)
{
    struct player *player = &game->players[seat];
    int dx = lean(pad.x);
    int dy = dx ? 0 : lean(pad.y);
    char tile = wings[seat][player->y + dy][player->x + dx];
    if (dx == dy) return;
    player->facing = (uint8_t)(dx ? 1 + dx : 2 + dy);
    if (tile == '#' || (tile >= 'A' && tile <= 'F' && tile_under(game, !seat) != tile + 'a' - 'A'))
        return;
    player->x += dx;
    player->y += dy;
    game->mishaps += tile == '^';
    player->is_here = tile != '^';
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    for (uint32_t seat = 0; seat < match->players; seat++) {
        if (inputs[seat].absent || !game->players[seat].is_here)
            game->players[seat] = (struct player){1, 3, 0, !inputs[seat].absent};
        else
            walk(game, seat, pad_of(inputs, seat));
    }
    game->is_over |= tile_under(game, 0) == '!' && tile_under(game, 1) == '!';
    stir(&game->scenery, game->players[0].x, game->players[0].y);
}

QUEST(.name = "duet", .max_players = 2)
