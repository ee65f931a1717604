/* A platformer with float physics. Most gaps need a running jump from near the edge, and a fall or
 * a patrolling guard sends the player back to the start. The seed lays out the ledges. */
#include "quest.h"

enum { LEDGES = 24, GUARDS = LEDGES / 6 };

struct vec {
    float x, y;
};

struct game {
    struct scenery scenery;
    struct {
        struct vec position, velocity;
        bool on_ground, faces_left;
        uint8_t coyote_ticks, frame, held;
    } hero;
    struct {
        float offset, speed;
    } guards[GUARDS];
    float camera_x;
    uint32_t deaths;
    bool is_over;
};

static struct ledge {
    float left, right, top;
} ledges[LEDGES];

static void lay_out(simctl_match *match)
{
    uint32_t rng = (uint32_t)match->seed;
    ledges[0] = (struct ledge){-3, 6, 0};
    for (int i = 1; i < LEDGES; i++) {
        float rise = (float)roll(&rng, 7) / 2 - 1.5f;
        float left = ledges[i - 1].right + 3.2f - rise / 2 + (float)roll(&rng, 10) / 10;
        float width = i % 6 == 3 ? 9 : 2 + (float)roll(&rng, 40) / 10;
        ledges[i] = (struct ledge){left, left + width, ledges[i - 1].top + rise};
    }
}

static void run_and_jump(struct game *game, struct pad pad)
{
    struct vec *velocity = &game->hero.velocity;
    float grip = game->hero.on_ground ? 0.12f : 0.04f;
    velocity->x += ((float)pad.x / 127 * 0.16f - velocity->x) * grip;
    velocity->y -= velocity->y > 0 && pad.buttons & BUTTON_A ? 0.016f : 0.028f;
    if (game->hero.on_ground) game->hero.coyote_ticks = 4;
    if (game->hero.coyote_ticks > 0 && pad.buttons & ~game->hero.held & BUTTON_A) {
        velocity->y = 0.3f;
        game->hero.coyote_ticks = 0;
    }
    game->hero.coyote_ticks -= game->hero.coyote_ticks > 0;
    game->hero.held = pad.buttons;
    if (pad.x != 0) game->hero.faces_left = pad.x < 0;
    game->hero.frame = fabsf(velocity->x) > 0.02f ? game->scenery.tick / 6 % 4 : 0;
}

static bool meets_guard(struct game *game)
{
    bool meets = false;
    for (int i = 0; i < GUARDS; i++) {
        const struct ledge *beat = &ledges[6 * i + 3];
        if (game->guards[i].offset <= 0) game->guards[i].speed = 0.03f + 0.004f * (float)i;
        if (game->guards[i].offset >= 4) game->guards[i].speed = -0.03f;
        game->guards[i].offset += game->guards[i].speed;
        meets |= fabsf(game->hero.position.x - beat->left - 3 - game->guards[i].offset) < 0.5f &&
                 fabsf(game->hero.position.y - beat->top) < 0.8f;
    }
    return meets;
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    struct vec *at = &game->hero.position;
    float was_y = at->y;
    run_and_jump(game, pad_of(inputs, 0));
    at->x += game->hero.velocity.x;
    at->y += game->hero.velocity.y;
    game->hero.on_ground = false;
    for (int i = 0; i < LEDGES; i++) {
        const struct ledge *ledge = &ledges[i];
        if (at->x < ledge->left || at->x > ledge->right || was_y < ledge->top || at->y > ledge->top)
            continue;
        at->y = ledge->top;
        game->hero.velocity.y = 0;
        game->hero.on_ground = true;
        game->is_over |= i == LEDGES - 1;
    }
    if (meets_guard(game) || at->y < -20) {
        memset(&game->hero, 0, sizeof game->hero);
        game->deaths++;
    }
    game->camera_x += (at->x - game->camera_x) / 10;
    stir(&game->scenery, at->x, at->y);
}

QUEST(.name = "ledges", .open = lay_out)
