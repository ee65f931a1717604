/* The rules. Nothing here knows of SDL or simctl. */
#ifndef PONG_H
#define PONG_H

#include <stdint.h>

enum { WIDTH = 640, HEIGHT = 400, PADDLE = 72, MARGIN = 24, BALL = 10 };

struct pad {
    int8_t move; /* up is negative */
};

struct pong {
    uint32_t random;
    struct {
        int32_t x, y, speed_x, speed_y;
    } ball;
    struct {
        int32_t y;
        uint32_t score;
    } players[2];
};

uint32_t pong_roll(struct pong *pong, uint32_t sides);
void pong_init(struct pong *pong, uint64_t seed);
void pong_tick(struct pong *pong, const struct pad pads[2]);

#endif
