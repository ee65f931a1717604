/* The rules: a walker collects coins. Nothing here knows of simctl. */
#ifndef GAME_H
#define GAME_H

#include <stdint.h>

enum { WIDTH = 24, HEIGHT = 8, COINS = 12 };

struct input {
    int8_t move_x, move_y;
};

struct point {
    int32_t x, y;
};

struct game {
    uint64_t random; /* the generator is part of the state */
    uint32_t score;
    struct point walker;
    struct point coins[COINS];
};

void game_init(struct game *game, uint64_t seed);
void game_tick(struct game *game, struct input input);

#endif
