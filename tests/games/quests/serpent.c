/* A snake that moves by itself, and starts again when it bites itself or the wall. It must grow to
 * 24 links. */
#include "quest.h"

enum { SIDE = 16, LONGEST = 24, STEP_TICKS = 3 };

struct spot {
    int8_t x, y;
};

struct game {
    struct scenery scenery;
    struct spot links[LONGEST + 1], way, apple;
    uint32_t length, orchard;
    bool is_over;
};

static void init(const simctl_match *match, void *state)
{
    struct game *game = state;
    memset(game->links, 0, sizeof game->links);
    game->links[0] = (struct spot){3, 3};
    game->way = (struct spot){1, 0};
    game->apple = (struct spot){9, 9};
    game->length = 1;
    game->orchard = (uint32_t)match->seed;
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    int dx = lean(pad_of(inputs, 0).x);
    int dy = dx ? 0 : lean(pad_of(inputs, 0).y);
    stir(&game->scenery, game->apple.x, game->apple.y);
    if (game->scenery.tick % STEP_TICKS != 0 || game->is_over) return;
    if (dx != dy && dx != -game->way.x && dy != -game->way.y)
        game->way = (struct spot){(int8_t)dx, (int8_t)dy};
    struct spot head = {(int8_t)(game->links[0].x + game->way.x),
                        (int8_t)(game->links[0].y + game->way.y)};
    bool bites = head.x < 0 || head.y < 0 || head.x >= SIDE || head.y >= SIDE;
    for (uint32_t i = 0; i < game->length; i++)
        bites |= head.x == game->links[i].x && head.y == game->links[i].y;
    if (head.x == game->apple.x && head.y == game->apple.y) {
        game->length++;
        game->apple.x = (int8_t)roll(&game->orchard, SIDE);
        game->apple.y = (int8_t)roll(&game->orchard, SIDE);
    }
    memmove(&game->links[1], &game->links[0], (game->length - 1) * sizeof head);
    game->links[0] = head;
    game->is_over = game->length == LONGEST;
    if (bites) init(match, state);
}

QUEST(.name = "serpent", .init = init)
