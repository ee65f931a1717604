/* A car that is steered with a stick, and slides. It must pass the gates of a winding course in
 * order. Leaving the road puts it back at the start. */
#include "quest.h"

enum { BENDS = 13 };

static const float course[BENDS][2] = {{0, 0},    {40, 0},   {55, 15}, {45, 35},  {20, 25},
                                       {5, 40},   {25, 60},  {0, 75},  {-30, 60}, {-15, 35},
                                       {-40, 20}, {-30, -5}, {-12, 0}};

struct game {
    struct scenery scenery;
    struct {
        float heading, wheel;
        float x, y, vx, vy;
        int32_t gate;
        uint32_t lap_ticks;
    } car;
    uint32_t wrecks;
    bool is_over;
};

static float distance_to_stretch(const float *from, const float *to, float x, float y)
{
    float dx = to[0] - from[0];
    float dy = to[1] - from[1];
    float along = ((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy);
    along = fminf(1, fmaxf(0, along));
    return hypotf(from[0] + along * dx - x, from[1] + along * dy - y);
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    struct pad pad = pad_of(inputs, 0);
    float thrust = (float)pad.y / 127 * (pad.y > 0 ? 0.012f : 0.005f);
    float drag = pad.buttons & BUTTON_B ? 0.9f : 0.97f;
    game->car.wheel += ((float)pad.x / 127 - game->car.wheel) / 4;
    game->car.heading += game->car.wheel * hypotf(game->car.vx, game->car.vy) / 5;
    game->car.vx = game->car.vx * drag + cosf(game->car.heading) * thrust;
    game->car.vy = game->car.vy * drag + sinf(game->car.heading) * thrust;
    float x = game->car.x += game->car.vx;
    float y = game->car.y += game->car.vy;
    game->car.lap_ticks++;
    bool on_road = false;
    for (int i = 0; i + 1 < BENDS; i++)
        on_road |= distance_to_stretch(course[i], course[i + 1], x, y) < 4;
    const float *gate = course[(4 * game->car.gate + 4) % BENDS];
    game->car.gate += hypotf(gate[0] - x, gate[1] - y) < 6;
    game->is_over |= game->car.gate == 3;
    if (!on_road) {
        memset(&game->car, 0, sizeof game->car);
        game->wrecks++;
    }
    stir(&game->scenery, x, y);
}

QUEST(.name = "rally")
