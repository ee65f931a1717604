/* Four crates must be pushed onto their marks, and most pushes leave one stuck for good. */
#include "quest.h"

enum { WIDTH = 8, HEIGHT = 7, CRATES = 4 };

static const char map[HEIGHT][WIDTH + 1] = {"########", "#   # .#", "# $$   #", "# # $ .#",
                                            "#  $ # #", "#.   . #", "########"};

struct place {
    int32_t x, y;
};

struct game {
    struct scenery scenery;
    struct place porter;
    struct place crates[CRATES];
    uint32_t moves, pushes, placed;
    bool is_over;
};

static int crate_at(const struct game *game, struct place place)
{
    for (int i = 0; i < CRATES; i++)
        if (game->crates[i].x == place.x && game->crates[i].y == place.y) return i;
    return -1;
}

static void init(const simctl_match *match, void *state)
{
    struct game *game = state;
    game->porter = (struct place){1, 1};
    for (int i = 0, crate = 0; i < WIDTH * HEIGHT; i++) {
        struct place place = {i % WIDTH, i / WIDTH};
        if (map[place.y][place.x] == '$') game->crates[crate++] = place;
    }
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    int dx = lean(pad_of(inputs, 0).x);
    int dy = dx ? 0 : lean(pad_of(inputs, 0).y);
    struct place next = {game->porter.x + dx, game->porter.y + dy};
    struct place beyond = {next.x + dx, next.y + dy};
    stir(&game->scenery, (float)game->porter.x, (float)game->porter.y);
    if (dx == dy || map[next.y][next.x] == '#') return;
    if (crate_at(game, next) >= 0) {
        if (map[beyond.y][beyond.x] == '#' || crate_at(game, beyond) >= 0) return;
        game->crates[crate_at(game, next)] = beyond;
        game->pushes++;
    }
    game->porter = next;
    game->moves++;
    game->placed = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        game->placed += map[i / WIDTH][i % WIDTH] == '.' &&
                        crate_at(game, (struct place){i % WIDTH, i / WIDTH}) >= 0;
    game->is_over = game->placed == CRATES;
}

QUEST(.name = "depot", .init = init)
