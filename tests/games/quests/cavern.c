/* A lander that never keeps still: it falls, turns, and burns fuel. It must get through a winding
 * cave and down gently at the far end. Touching rock puts it back at the mouth. */
#include "quest.h"

#define CAVE_LENGTH 150.0

struct game {
    struct scenery scenery;
    struct {
        double x, y, vx, vy, tilt;
        int32_t fuel_burnt;
    } ship;
    uint32_t wrecks;
    bool is_over;
};

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    struct pad pad = pad_of(inputs, 0);
    bool burns = pad.buttons & BUTTON_A && game->ship.fuel_burnt < 4000;
    game->ship.tilt = fmin(1, fmax(-1, game->ship.tilt + pad.x / 2000.0));
    game->ship.fuel_burnt += burns;
    game->ship.vx = game->ship.vx * 0.99 + burns * sin(game->ship.tilt) * 0.012;
    game->ship.vy = game->ship.vy * 0.99 + burns * cos(game->ship.tilt) * 0.012 - 0.004;
    double x = game->ship.x += game->ship.vx;
    double y = game->ship.y += game->ship.vy;
    double middle = 9 * sin(x / 11) + 4 * sin(x / 4.3);
    stir(&game->scenery, (float)x, (float)y);
    if (fabs(y - middle) < 6 && x > -5 && x < CAVE_LENGTH) return;
    game->is_over |=
        x > CAVE_LENGTH - 12 && y < middle && hypot(game->ship.vx, game->ship.vy) < 0.15;
    memset(&game->ship, 0, sizeof game->ship);
    game->wrecks++;
}

QUEST(.name = "cavern")
