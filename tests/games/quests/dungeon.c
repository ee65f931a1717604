/* Rooms with three keys, each behind the door of the one before and far from its own. A step takes
 * four ticks. Monsters wander, and five bites start the game anew. */
#include "quest.h"

enum { WIDTH = 31, HEIGHT = 15, MONSTERS = 6 };

/* Keys are a to c, and their doors A to C. */
static const char map[HEIGHT][WIDTH + 1] = {
    "###############################", "#     #     #     #     #    a#",
    "#     #           #           #", "#           #     #     #     #",
    "### ########### ##### #########", "#     #     #           #     #",
    "#     #     #     #     B     #", "#           #     #     #     #",
    "###A##### ################# ###", "#     #     #     #     #     #",
    "#     #     #  !  #c          #", "#     #     #     #     #     #",
    "# ######### C     #############", "#        b# #     #############",
    "###############################"};

struct walker {
    int16_t x, y;
    uint8_t wait_ticks;
};

struct game {
    struct scenery scenery;
    struct walker hero;
    int32_t health;
    uint8_t keys, safe_ticks;
    struct walker monsters[MONSTERS];
    uint32_t steps;
    bool is_over;
};

static void init(const simctl_match *match, void *state)
{
    static const struct walker lairs[MONSTERS] = {{9, 2, 0},  {15, 6, 1}, {21, 2, 2},
                                                  {27, 6, 3}, {3, 10, 4}, {21, 10, 5}};
    struct game *game = state;
    game->hero = (struct walker){1, 1, 0};
    game->health = 5;
    game->keys = 0;
    game->scenery.rng += (uint32_t)match->seed;
    memcpy(game->monsters, lairs, sizeof lairs);
}

static bool step(struct walker *walker, int dx, int dy, uint8_t keys, uint8_t wait_ticks)
{
    char tile = map[walker->y + dy][walker->x + dx];
    if (walker->wait_ticks > 0) {
        walker->wait_ticks--;
        return false;
    }
    if (dx == dy || tile == '#' || (tile >= 'A' && tile <= 'C' && !(keys >> (tile - 'A') & 1)))
        return false;
    *walker = (struct walker){(int16_t)(walker->x + dx), (int16_t)(walker->y + dy), wait_ticks};
    return true;
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    static const int ways[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    struct game *game = state;
    struct pad pad = pad_of(inputs, 0);
    game->steps += step(&game->hero, lean(pad.x), lean(pad.x) ? 0 : lean(pad.y), game->keys, 3);
    char tile = map[game->hero.y][game->hero.x];
    if (tile >= 'a' && tile <= 'c') game->keys |= 1 << (tile - 'a');
    game->is_over |= tile == '!';
    game->safe_ticks -= game->safe_ticks > 0;
    game->scenery.rng += game->steps;
    for (struct walker *monster = game->monsters; monster < game->monsters + MONSTERS; monster++) {
        const int *way = ways[roll(&game->scenery.rng, 4)];
        step(monster, way[0], way[1], 0, 7);
        if (monster->x != game->hero.x || monster->y != game->hero.y || game->safe_ticks) continue;
        game->health--;
        game->safe_ticks = 30;
    }
    if (game->health == 0) init(match, state);
    stir(&game->scenery, game->hero.x, game->hero.y);
}

QUEST(.name = "dungeon", .init = init)
