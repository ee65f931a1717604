/* Players race for coins. The whole state is one struct, so simctl needs only its name. */
#include <stdlib.h>

#include <simctl/canvas.h>
#include <simctl/sim.h>

enum { MAX_PLAYERS = 4, COINS = 8, FIELD = 400, REACH = 12 };

struct input {
    int8_t move_x, move_y;
};

struct point {
    int32_t x, y;
};

struct player {
    struct point at;
    uint32_t score;
};

struct game {
    uint64_t random; /* the generator is part of the state */
    struct player players[MAX_PLAYERS];
    struct point coins[COINS];
};

static int32_t roll(struct game *game, uint32_t sides)
{
    game->random = game->random * 6364136223846793005U + 1442695040888963407U;
    return (int32_t)((game->random >> 33) % sides);
}

/* Two statements, since C does not say in which order the parts of one expression run. */
static void drop(struct game *game, struct point *coin)
{
    coin->x = roll(game, FIELD);
    coin->y = roll(game, FIELD);
}

static void init(const simctl_match *match, void *state)
{
    struct game *game = state;
    game->random = match->seed;
    for (uint32_t seat = 0; seat < match->players; seat++)
        game->players[seat].at = (struct point){80 * (int32_t)(seat + 1), FIELD / 2};
    for (int i = 0; i < COINS; i++) drop(game, &game->coins[i]);
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    for (uint32_t seat = 0; seat < match->players; seat++) {
        const struct input *input = inputs[seat].data;
        struct player *player = &game->players[seat];
        player->at.x = (player->at.x + input->move_x / 32 + FIELD) % FIELD;
        player->at.y = (player->at.y + input->move_y / 32 + FIELD) % FIELD;
        for (struct point *coin = game->coins; coin < game->coins + COINS; coin++) {
            if (abs(coin->x - player->at.x) > REACH || abs(coin->y - player->at.y) > REACH)
                continue;
            player->score++;
            drop(game, coin);
        }
    }
}

static void draw(const simctl_match *match, const void *state, simctl_canvas *canvas)
{
    static const uint32_t colors[MAX_PLAYERS] = {0x4fc3f7ff, 0xf06292ff, 0x81c784ff, 0xba68c8ff};
    const struct game *game = state;
    canvas->camera(canvas, FIELD / 2.0F, FIELD / 2.0F, FIELD, FIELD);
    canvas->rect(canvas, 0, 0, FIELD, FIELD, 0, 0x182028ff);
    for (const struct point *coin = game->coins; coin < game->coins + COINS; coin++)
        canvas->circle(canvas, (float)coin->x, (float)coin->y, 4, 0, 0xffcc00ff);
    for (uint32_t seat = 0; seat < match->players; seat++) {
        struct point at = game->players[seat].at;
        canvas->circle(canvas, (float)at.x, (float)at.y, 8, 0, colors[seat]);
    }
}

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def def = {
        .abi = SIMCTL_ABI,
        .name = "mygame",
        .max_players = MAX_PLAYERS,
        .state_size = sizeof(struct game),
        .state_type = "struct game",
        .input_size = sizeof(struct input),
        .input_type = "struct input",
        .init = init,
        .tick = tick,
        .draw = draw,
    };
    return &def;
}
