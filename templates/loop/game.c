#include "game.h"

#include <stdlib.h>

static int32_t roll(struct game *game, uint32_t sides)
{
    game->random = game->random * 6364136223846793005U + 1442695040888963407U;
    return (int32_t)((game->random >> 33) % sides);
}

/* Two statements, since C does not say in which order the parts of one expression run. */
static void drop(struct game *game, struct point *coin)
{
    coin->x = roll(game, WIDTH);
    coin->y = roll(game, HEIGHT);
}

static int32_t step(int32_t at, int8_t move, int32_t size)
{
    return (at + (move > 0) - (move < 0) + size) % size;
}

void game_init(struct game *game, uint64_t seed)
{
    *game = (struct game){.random = seed};
    for (int i = 0; i < COINS; i++) drop(game, &game->coins[i]);
}

void game_tick(struct game *game, struct input input)
{
    game->walker.x = step(game->walker.x, input.move_x, WIDTH);
    game->walker.y = step(game->walker.y, input.move_y, HEIGHT);
    for (struct point *coin = game->coins; coin < game->coins + COINS; coin++) {
        if (coin->x != game->walker.x || coin->y != game->walker.y) continue;
        game->score++;
        drop(game, coin);
    }
}
