/* Draws its state as colours that a test can read back, and beeps on every tenth tick.
 *
 *   DRIFTS_AT=n    from that tick, `total` is one more than in the plain build
 *   DIES_AT=n      crashes in that tick
 *   DIES_ON_SWAP   crashes when the third button is pressed
 *   HIDES          part of its state is a static, which no snapshot holds
 *   POINTS         its state points outside itself, so no snapshot can leave the process
 *   IN_DRAW=code   runs at the end of draw
 */
#include <simctl/canvas.h>

struct input {
    int8_t move_x, move_y;
    uint8_t buttons;
};

struct game {
    uint32_t tick, total;
    struct walker {
        int32_t x, y;
        uint32_t presses[3];
        uint8_t held;
    } walkers[4];
#ifdef POINTS
    const char *name;
#endif
};

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    game->total += ++game->tick % 7;
    for (uint32_t seat = 0; seat < match->players; seat++) {
        const struct input *input = inputs[seat].data;
        struct walker *walker = &game->walkers[seat];
        walker->x += input->move_x;
        walker->y += input->move_y;
        for (int bit = 0; bit < 3; bit++)
            walker->presses[bit] += (input->buttons & ~walker->held) >> bit & 1;
        walker->held = input->buttons;
    }
#ifdef DRIFTS_AT
    game->total += game->tick == DRIFTS_AT;
#endif
#ifdef DIES_AT
    if (game->tick == DIES_AT) __builtin_trap();
#endif
#ifdef DIES_ON_SWAP
    if (game->walkers[0].held & 4) __builtin_trap();
#endif
#ifdef HIDES
    static uint32_t calls;
    game->total += ++calls / 100;
#endif
#ifdef POINTS
    game->name = "easel";
#endif
}

/* It walks down, and presses nothing. */
static size_t bot(const simctl_match *match, const void *state, uint32_t player, uint64_t random,
                  void *input)
{
    *(struct input *)input = (struct input){.move_y = 1};
    return sizeof(struct input);
}

/* For a view of 200 by 200, in squares of 40. */
static void draw_samples(simctl_canvas *canvas)
{
    static const uint16_t flags[] = {0xf800, 0x001f};
    const simctl_point wedge[] = {{80, 40}, {1e9f, 40}, {80, 60}};
    canvas->circle(canvas, 20, 60, 15, 0, 0x00ff00ff);
    canvas->circle(canvas, 60, 60, 15, 4, 0x00ff00ff);
    canvas->polygon(canvas, wedge, 3, 0, 0xff00ffff);
    canvas->line(canvas, 80, 70, 120, 70, 4, 0x00ffffff);
    canvas->line(canvas, 0, 0, 0.0f / 0.0f, 200, 400, 0xffffffff);
    canvas->pixels(canvas, 0, 80, 80, 40, &(simctl_pixels){flags, 2, 1, 0, SIMCTL_PIXELS_RGB565});
    canvas->rect(canvas, 80, 80, 80, 40, 0, 0x804020ff);
    canvas->blend(canvas, SIMCTL_BLEND_ADD);
    canvas->rect(canvas, 80, 80, 40, 40, 0, 0x101010ff);
    canvas->blend(canvas, SIMCTL_BLEND_MULTIPLY);
    canvas->rect(canvas, 120, 80, 40, 40, 0, 0xff00ffff);
    canvas->blend(canvas, SIMCTL_BLEND_NORMAL);
    canvas->glow(canvas, 180, 100, 20, 0xffffffff);
    canvas->text(canvas, 200, 120, 40, SIMCTL_ALIGN_RIGHT, 0xffffffff, "\u2588");
    canvas->camera(canvas, 1000, 1000, 20, 10);
    canvas->rect(canvas, 999, 1006, 2, 2, 0, 0xffff00ff);
}

static void draw(const simctl_match *match, const void *state, simctl_canvas *canvas)
{
    struct game *game = (struct game *)state;
    canvas->clear(canvas, 0x000040ff);
    canvas->rect(canvas, 0, 0, 40, 40, 0, game->tick << 8 | 0xff);
    canvas->rect(canvas, 40, 0, 40, 40, 0, game->total << 8 | 0xff);
    canvas->rect(canvas, 80, 0, 40, 40, 0, (uint32_t)(canvas->seat + 1) << 8 | 0xff);
    draw_samples(canvas);
    canvas->sound(
        canvas, &(simctl_sound){.tick = game->tick / 10 * 10, .start_hz = 440, .duration_s = 0.1f});
#ifdef IN_DRAW
    IN_DRAW;
#endif
}

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def def = {.abi = SIMCTL_ABI,
                                       .name = "easel",
                                       .max_players = 4,
                                       .state_size = sizeof(struct game),
                                       .state_type = "struct game",
                                       .input_size = sizeof(struct input),
                                       .input_type = "struct input",
                                       .tick = tick,
                                       .bot = bot,
                                       .draw = draw};
    return &def;
}
