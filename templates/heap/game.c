/* Players shoot at each other. The shots are on the heap, so the game tells simctl what its state
 * is (describe) and how to copy it (save and load). */
#include <stdlib.h>
#include <string.h>

#include <simctl/canvas.h>
#include <simctl/sim.h>

enum { MAX_PLAYERS = 4, FIELD = 400, REACH = 8, SHOT_SPEED = 6, RELOAD_TICKS = 10 };

struct input {
    int8_t move_y;
    bool fire;
};

struct player {
    int32_t x, y, reload, score;
};

struct shot {
    int32_t x, y, speed;
    uint32_t owner;
};

struct game {
    struct player players[MAX_PLAYERS];
    struct shot *shots;
    size_t shot_count, shot_capacity;
};

static bool reserve(const simctl_match *match, struct game *game, size_t count)
{
    if (count <= game->shot_capacity) return true;
    struct shot *shots = realloc(game->shots, 2 * count * sizeof *shots);
    if (!shots) {
        match->fail(match, "out of memory");
        return false;
    }
    game->shots = shots;
    game->shot_capacity = 2 * count;
    return true;
}

static void init(const simctl_match *match, void *state)
{
    struct game *game = state;
    for (uint32_t seat = 0; seat < match->players; seat++)
        game->players[seat] = (struct player){.x = seat % 2 ? FIELD - 20 : 20, .y = FIELD / 2};
}

static void release(const simctl_match *match, void *state)
{
    (void)match;
    free(((struct game *)state)->shots);
}

/* Returns whether the shot flies on. */
static bool fly(const simctl_match *match, struct game *game, struct shot *shot)
{
    shot->x += shot->speed;
    for (uint32_t seat = 0; seat < match->players; seat++) {
        const struct player *target = &game->players[seat];
        bool is_near = abs(target->x - shot->x) <= REACH && abs(target->y - shot->y) <= REACH;
        if (!is_near || seat % 2 == shot->owner % 2) continue;
        game->players[shot->owner].score++;
        return false;
    }
    return shot->x >= 0 && shot->x < FIELD;
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    if (!reserve(match, game, game->shot_count + match->players)) return;
    for (uint32_t seat = 0; seat < match->players; seat++) {
        const struct input *input = inputs[seat].data;
        struct player *player = &game->players[seat];
        player->y = (player->y + input->move_y / 32 + FIELD) % FIELD;
        if (player->reload > 0) player->reload--;
        if (!input->fire || player->reload > 0) continue;
        player->reload = RELOAD_TICKS;
        game->shots[game->shot_count++] =
            (struct shot){player->x, player->y, seat % 2 ? -SHOT_SPEED : SHOT_SPEED, seat};
    }
    size_t kept = 0;
    for (size_t i = 0; i < game->shot_count; i++)
        if (fly(match, game, &game->shots[i])) game->shots[kept++] = game->shots[i];
    game->shot_count = kept;
}

/* Only what is reported here is hashed: no address, and no spare capacity. */
static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    const struct game *game = state;
    for (uint32_t seat = 0; seat < match->players; seat++) {
        const struct player *player = &game->players[seat];
        visitor->enter(visitor, "players", seat);
        visitor->values(visitor, "x", SIMCTL_I32, &player->x, 1);
        visitor->values(visitor, "y", SIMCTL_I32, &player->y, 1);
        visitor->values(visitor, "reload", SIMCTL_I32, &player->reload, 1);
        visitor->values(visitor, "score", SIMCTL_I32, &player->score, 1);
        visitor->leave(visitor);
    }
    for (size_t i = 0; i < game->shot_count; i++) {
        const struct shot *shot = &game->shots[i];
        visitor->enter(visitor, "shots", (int64_t)i);
        visitor->values(visitor, "x", SIMCTL_I32, &shot->x, 1);
        visitor->values(visitor, "y", SIMCTL_I32, &shot->y, 1);
        visitor->values(visitor, "speed", SIMCTL_I32, &shot->speed, 1);
        visitor->values(visitor, "owner", SIMCTL_U32, &shot->owner, 1);
        visitor->leave(visitor);
    }
}

/* A snapshot is the players, and then the shots. */
static size_t save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    (void)match;
    const struct game *game = state;
    size_t shots_size = game->shot_count * sizeof *game->shots;
    size_t size = sizeof game->players + shots_size;
    if (size > capacity) return size;
    memcpy(buffer, game->players, sizeof game->players);
    if (shots_size > 0) memcpy((char *)buffer + sizeof game->players, game->shots, shots_size);
    return size;
}

static void load(const simctl_match *match, void *state, const void *buffer, size_t size)
{
    struct game *game = state;
    if (size < sizeof game->players) {
        match->fail(match, "the snapshot is cut short");
        return;
    }
    size_t count = (size - sizeof game->players) / sizeof *game->shots;
    if (!reserve(match, game, count)) return;
    memcpy(game->players, buffer, sizeof game->players);
    if (count > 0)
        memcpy(game->shots, (const char *)buffer + sizeof game->players,
               count * sizeof *game->shots);
    game->shot_count = count;
}

static void draw(const simctl_match *match, const void *state, simctl_canvas *canvas)
{
    const struct game *game = state;
    canvas->camera(canvas, FIELD / 2.0F, FIELD / 2.0F, FIELD, FIELD);
    canvas->rect(canvas, 0, 0, FIELD, FIELD, 0, 0x182028ff);
    for (size_t i = 0; i < game->shot_count; i++)
        canvas->circle(canvas, (float)game->shots[i].x, (float)game->shots[i].y, 2, 0, 0xffcc00ff);
    for (uint32_t seat = 0; seat < match->players; seat++)
        canvas->circle(canvas, (float)game->players[seat].x, (float)game->players[seat].y, REACH, 0,
                       seat % 2 ? 0xf06292ff : 0x4fc3f7ff);
}

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def def = {
        .abi = SIMCTL_ABI,
        .name = "mygame",
        .max_players = MAX_PLAYERS,
        .state_size = sizeof(struct game),
        .input_size = sizeof(struct input),
        .input_type = "struct input",
        .init = init,
        .tick = tick,
        .release = release,
        .describe = describe,
        .save = save,
        .load = load,
        .draw = draw,
    };
    return &def;
}
