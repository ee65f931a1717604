#include "pong.h"

#include <stdlib.h>

uint32_t pong_roll(struct pong *pong, uint32_t sides)
{
    pong->random = pong->random * 1664525U + 1013904223U;
    return (pong->random >> 8) % sides;
}

static void launch(struct pong *pong, int32_t direction)
{
    pong->ball.speed_x = direction * (5 + (int32_t)pong_roll(pong, 4));
    pong->ball.speed_y = (int32_t)pong_roll(pong, 13) - 6;
}

static void serve(struct pong *pong, int32_t direction)
{
    pong->ball.x = WIDTH / 2;
    pong->ball.y = HEIGHT / 2;
    launch(pong, direction);
}

void pong_init(struct pong *pong, uint64_t seed)
{
    *pong = (struct pong){.random = (uint32_t)seed, .players = {{HEIGHT / 2, 0}, {HEIGHT / 2, 0}}};
    serve(pong, 1);
}

void pong_tick(struct pong *pong, const struct pad pads[2])
{
    for (int seat = 0; seat < 2; seat++) {
        int32_t y = pong->players[seat].y + 5 * ((pads[seat].move > 0) - (pads[seat].move < 0));
        if (y >= PADDLE / 2 && y <= HEIGHT - PADDLE / 2) pong->players[seat].y = y;
    }
    pong->ball.x += pong->ball.speed_x;
    pong->ball.y += pong->ball.speed_y;
    if (pong->ball.y < 0 || pong->ball.y > HEIGHT) pong->ball.speed_y = -pong->ball.speed_y;

    int seat = pong->ball.speed_x > 0;
    int32_t away = seat ? -1 : 1;
    if (seat ? pong->ball.x < WIDTH - MARGIN : pong->ball.x > MARGIN) return;
    if (abs(pong->ball.y - pong->players[seat].y) <= (PADDLE + BALL) / 2) {
        launch(pong, away);
    } else {
        pong->players[!seat].score++;
        serve(pong, away);
    }
}
