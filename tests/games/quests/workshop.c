/* A chain of recipes behind menus. The bag is a list on the heap, seen through `describe`. It holds
 * only so much, a tool wears out, and a recipe that is tried without all its parts spoils those
 * that are there. */
#include "quest.h"

enum item { WOOD, STONE, ORE, PLANK, PICK, KILN, INGOT, GEAR, CLOCK, ITEMS };
enum screen { SCREEN_HOME, SCREEN_GATHER, SCREEN_CRAFT, SCREEN_DROP };
enum { BAG_SIZE = 14, PICK_USES = 5 };

static const uint8_t recipes[ITEMS][ITEMS] = {
    [PLANK] = {[WOOD] = 2}, [PICK] = {[PLANK] = 2, [WOOD] = 1},
    [KILN] = {[STONE] = 4}, [INGOT] = {[ORE] = 2, [WOOD] = 1},
    [GEAR] = {[INGOT] = 2}, [CLOCK] = {[GEAR] = 2, [PLANK] = 1}};

struct stack {
    int32_t item, count;
};

struct desk {
    struct scenery scenery;
    int32_t screen, cursor, wear;
    struct pad held;
    uint32_t stack_count;
};

struct game {
    struct desk desk;
    struct stack *bag;
    bool is_over;
};

static int32_t count_of(const struct game *game, int32_t item)
{
    int32_t count = 0;
    for (uint32_t i = 0; i < game->desk.stack_count; i++)
        if (item == ITEMS || game->bag[i].item == item) count += game->bag[i].count;
    return count;
}

static void add(struct game *game, int32_t item, int32_t count)
{
    uint32_t i = 0;
    while (i < game->desk.stack_count && game->bag[i].item != item) i++;
    if (i == game->desk.stack_count) game->bag[game->desk.stack_count++] = (struct stack){item, 0};
    game->bag[i].count += count;
    if (game->bag[i].count > 0) return;
    memmove(&game->bag[i], &game->bag[i + 1], (--game->desk.stack_count - i) * sizeof *game->bag);
}

static void gather(struct game *game, int32_t item)
{
    if (count_of(game, ITEMS) == BAG_SIZE || (item != WOOD && !count_of(game, PICK))) return;
    add(game, item, 1);
    if (item == WOOD || ++game->desk.wear < PICK_USES) return;
    game->desk.wear = 0;
    add(game, PICK, -1);
}

static void craft(struct game *game, int32_t item)
{
    bool works = item != INGOT || count_of(game, KILN) > 0;
    for (int32_t part = 0; part < ITEMS; part++) {
        works &= count_of(game, part) >= recipes[item][part];
        add(game, part, -recipes[item][part]);
    }
    if (works) add(game, item, 1);
    game->is_over = count_of(game, CLOCK) > 0;
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    static const int32_t rows[] = {3, PLANK, ITEMS - PLANK, ITEMS};
    struct game *game = state;
    struct desk *desk = &game->desk;
    struct pad pad = pad_of(inputs, 0);
    uint8_t pressed = pad.buttons & ~desk->held.buttons;
    if (lean(pad.y) != lean(desk->held.y))
        desk->cursor = (desk->cursor + rows[desk->screen] + lean(pad.y)) % rows[desk->screen];
    desk->held = pad;
    stir(&desk->scenery, 0, (float)desk->cursor);
    if (pressed & BUTTON_B || (pressed & BUTTON_A && desk->screen == SCREEN_HOME)) {
        desk->screen = pressed & BUTTON_B ? SCREEN_HOME : 1 + desk->cursor;
        desk->cursor = 0;
    } else if (pressed & BUTTON_A) {
        if (desk->screen == SCREEN_GATHER) gather(game, desk->cursor);
        if (desk->screen == SCREEN_CRAFT) craft(game, PLANK + desk->cursor);
        if (desk->screen == SCREEN_DROP) add(game, desk->cursor, -BAG_SIZE);
    }
}

static void init(const simctl_match *match, void *state)
{
    struct game *game = state;
    game->bag = calloc(ITEMS + 1, sizeof *game->bag);
    if (!game->bag) match->fail(match, "out of memory");
}

static void release(const simctl_match *match, void *state)
{
    free(((struct game *)state)->bag);
}

static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    const struct game *game = state;
    const struct desk *desk = &game->desk;
    visitor->values(visitor, "tick", SIMCTL_U32, &desk->scenery.tick, 1);
    visitor->values(visitor, "rng", SIMCTL_U32, &desk->scenery.rng, 1);
    visitor->values(visitor, "screen", SIMCTL_I32, &desk->screen, 1);
    visitor->values(visitor, "cursor", SIMCTL_I32, &desk->cursor, 1);
    visitor->values(visitor, "wear", SIMCTL_I32, &desk->wear, 1);
    visitor->values(visitor, "held", SIMCTL_U8, &desk->held, sizeof desk->held);
    for (uint32_t i = 0; i < desk->stack_count; i++) {
        visitor->enter(visitor, "bag", game->bag[i].item);
        visitor->values(visitor, "count", SIMCTL_I32, &game->bag[i].count, 1);
        visitor->leave(visitor);
    }
}

static size_t save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    const struct game *game = state;
    size_t bag_size = game->desk.stack_count * sizeof *game->bag;
    if (capacity >= sizeof game->desk + bag_size) {
        memcpy(buffer, &game->desk, sizeof game->desk);
        memcpy((char *)buffer + sizeof game->desk, game->bag, bag_size);
    }
    return sizeof game->desk + bag_size;
}

static void load(const simctl_match *match, void *state, const void *buffer, size_t size)
{
    struct game *game = state;
    memcpy(&game->desk, buffer, sizeof game->desk);
    memcpy(game->bag, (const char *)buffer + sizeof game->desk, size - sizeof game->desk);
    game->is_over = count_of(game, CLOCK) > 0;
}

QUEST(.name = "workshop", .init = init, .release = release, .describe = describe, .save = save,
      .load = load)
