/* The seeded player, for games with no bot. */
#include <stddef.h>

#include "scenario/input_roll.h"
#include "scenario/play.h"

SUITE(stand_in);

enum { TICKS = 20000 };

/* The number of ticks at which seat 0's `input` meets a condition. */
#define COUNT_TICKS(total, seen, condition)                         \
    uint32_t total = 0;                                             \
    for (uint32_t tick = 1; tick <= (seen).ticks; tick++) {         \
        const struct mirror_input *input = input_at(seen, tick, 0); \
        (total) += (condition);                                     \
    }
#define assert_often(seen, condition)                                   \
    do {                                                                \
        COUNT_TICKS(met, seen, condition)                               \
        cr_assert_gt(met, (seen).ticks / 100, "too rare: " #condition); \
    } while (0)
#define assert_always(seen, condition)                              \
    do {                                                            \
        COUNT_TICKS(met, seen, condition)                           \
        cr_assert_eq(met, (seen).ticks, "not always: " #condition); \
    } while (0)

static uint32_t count_changes(struct sightings seen)
{
    uint32_t changes = 0;
    for (uint32_t tick = 2; tick <= seen.ticks; tick++)
        changes += !bytes_match(input_at(seen, tick - 1, 0), input_at(seen, tick, 0),
                                sizeof(struct mirror_input));
    return changes;
}

Test(stand_in, works_sticks_and_buttons_at_a_human_pace)
{
    struct sightings seen = play("", 1, TICKS, "'seed': 1");
    assert_often(seen, input->move_x == 0);
    assert_often(seen, input->move_x == 127);
    assert_often(seen, input->move_x == -128);
    assert_often(seen, input->move_x > 10 && input->move_x < 110);
    assert_often(seen, input->buttons == 0);
    assert_often(seen, __builtin_popcount(input->buttons) == 1 && input->buttons > 255);
    assert_often(seen, __builtin_popcount(input->buttons) == 2);
    assert_often(seen, input->keys == 0);
    assert_often(seen, __builtin_popcount(input->keys) == 2);
    uint32_t changes = count_changes(seen);
    cr_assert(changes > TICKS / 60 && changes < TICKS / 6, "%u changes", changes);
}

Test(stand_in, reaches_every_kind_of_field)
{
    struct sightings seen = play("", 1, TICKS, "'seed': 2");
    assert_often(seen, input->gear == GEAR_REVERSE);
    assert_often(seen, input->tool == TOOL_AXE);
    assert_often(seen, input->aim.x == -1);
    assert_often(seen, input->aim.y > 0 && input->aim.y < 1);
    assert_often(seen, input->crouch);
    assert_often(seen, input->mode == 4 && input->lean < 0);
    assert_often(seen, input->slots[2] != 0);
    assert_often(seen, input->token > UINT32_MAX);
    assert_often(seen, input->name[0] != 0);
    assert_often(seen, input->both != 0);
}

Test(stand_in, gives_only_what_the_types_allow)
{
    struct sightings seen = play("", 1, TICKS, "'seed': 3");
    assert_always(seen, input->gear == GEAR_REVERSE || input->gear == GEAR_LOW ||
                            input->gear == GEAR_HIGH);
    assert_always(seen, input->tool < TOOL_COUNT);
    assert_always(seen, (input->keys & ~(KEY_FIRE | KEY_USE | KEY_JUMP | KEY_DUCK)) == 0);
    assert_always(seen, input->aim.x >= -1 && input->aim.x <= 1);
    assert_always(seen, ((const uint8_t *)input)[offsetof(struct mirror_input, crouch)] <= 1);
    assert_always(seen, ((const uint8_t *)input)[1] == 0);
    assert_always(seen, input->name[sizeof input->name - 1] == 0);
}

Test(stand_in, leaves_pointers_null)
{
    const struct field pointer = {.kind = FIELD_POINTER, .size = 8};
    const struct field number = {.kind = FIELD_INT, .size = 8};
    struct layout layout = {0};
    layout_add(&layout, "", (struct field){.kind = FIELD_STRUCT, .size = 24});
    layout_add(&layout, "target", pointer);
    layout_add(&layout, "either", (struct field){.kind = FIELD_UNION, .offset = 8, .size = 8});
    layout_add(&layout, "address", pointer);
    layout_add(&layout, "number", number);
    layout_close(&layout, 2);
    layout_add(&layout, "count", (struct field){.kind = FIELD_INT, .offset = 16, .size = 8});
    layout_close(&layout, 0);

    uint64_t random = 1;
    uint64_t ever_set[3] = {0};
    for (int round = 0; round < 100; round++) {
        uint64_t input[3] = {0};
        input_roll(&layout, sizeof input, 1, &random, (uint8_t *)input);
        for (size_t i = 0; i < 3; i++) ever_set[i] |= input[i];
    }
    cr_assert(ever_set[0] == 0 && ever_set[1] == 0 && ever_set[2] != 0);
    layout_free(&layout);
}

Test(stand_in, keeps_to_what_the_game_accepts)
{
    struct sightings seen = play("-DSTRICT", 1, TICKS, "'seed': 4");
    assert_always(seen, input->move_x > 0 && input->buttons < 256 && !input->crouch);
    cr_assert_gt(count_changes(seen), TICKS / 60);
}

Test(stand_in, fills_bytes_that_have_no_type)
{
    struct sightings seen = play("-DUNTYPED", 1, TICKS, "'seed': 5");
    assert_often(seen, ((const uint8_t *)input)[1] != 0);
    assert_often(seen, ((const uint8_t *)input)[sizeof *input - 1] != 0);
    cr_assert_lt(count_changes(seen), TICKS / 6);
}

Test(stand_in, gives_a_short_command_now_and_then)
{
    struct sightings seen = play("-DVARIABLE -DUNTYPED -DSTRICT", 1, TICKS, "'seed': 6");
    assert_always(seen, input && seen_at(seen, tick, 0)->size % 2 == 0);
    assert_always(seen, input && seen_at(seen, tick, 0)->size <= 16);
    COUNT_TICKS(commands, seen, !is_zeros(input))
    cr_assert(commands > TICKS / 60 && commands < TICKS / 6, "%u commands", commands);
}

static bool play_alike(struct sightings a, uint32_t a_player, struct sightings b, uint32_t b_player)
{
    for (uint32_t tick = 1; tick <= a.ticks; tick++)
        if (!bytes_match(input_at(a, tick, a_player), input_at(b, tick, b_player),
                         sizeof(struct mirror_input)))
            return false;
    return true;
}

Test(stand_in, a_seat_depends_on_the_seed_and_on_no_other_seat)
{
    static const char *const builds[] = {"", "-DBOT"};
    for (size_t i = 0; i < 2; i++) {
        struct sightings two = play(builds[i], 2, 300, "'seed': 7");
        struct sightings four = play(builds[i], 4, 300, "'seed': 7, 'bots': [1, 2]");
        struct sightings other = play(builds[i], 2, 300, "'seed': 8");
        cr_assert(play_alike(two, 1, four, 1));
        cr_assert_not(play_alike(two, 1, two, 0));
        cr_assert_not(play_alike(two, 1, other, 1));
    }
}
