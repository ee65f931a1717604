/* Does the search get to the end of whole small games, of kinds that have little in common? */
#include <unistd.h>

#include "fuzz/search.h"

SUITE(fuzz_quests);

static const char *quest(const char *name, const char *flags)
{
    return build_game(format("tests/games/quests/%s.c", name), format("-DMARK %s", flags));
}

static const char *toy(const char *name)
{
    return build_game("tests/games/toys.c", format("-DMARK -D%s", name));
}

static bool is_ended(const char *game, int seed, int ticks)
{
    unlink("over");
    assert_verdict(search(game, format("--seed %d --ticks %d", seed, ticks)), "pass");
    return access("over", F_OK) == 0;
}

/* One worker and a seed give one run. `sure_seed` is one of those that get there, and then soon. */
static void assert_ends(const char *game, int sure_seed)
{
    int ended = 0;
    if (soak_count(1, 10) == 1) {
        cr_assert(is_ended(game, sure_seed, 250000));
        return;
    }
    for (int seed = 1; seed <= 10; seed++) ended += is_ended(game, seed, 500000);
    cr_assert_geq(ended, 9);
}

Test(fuzz_quests, a_short_search_leaves_no_mark)
{
    cr_assert_not(is_ended(quest("ledges", ""), 1, 5000));
}

Test(fuzz_quests, a_platformer_with_float_physics)
{
    assert_ends(quest("ledges", ""), 1);
}

Test(fuzz_quests, keys_and_doors_among_monsters)
{
    assert_ends(quest("dungeon", ""), 1);
}

Test(fuzz_quests, recipes_behind_menus_in_a_described_heap)
{
    assert_ends(quest("workshop", ""), 1);
}

Test(fuzz_quests, a_course_driven_with_a_stick)
{
    assert_ends(quest("rally", ""), 7);
}

Test(fuzz_quests, two_players_who_open_each_others_gates)
{
    assert_ends(quest("duet", ""), 2);
}

Test(fuzz_quests, a_course_among_sparks)
{
    assert_ends(quest("rally", "-DLIVELY"), 6);
}

Test(fuzz_quests, a_platformer_among_sparks)
{
    assert_ends(quest("ledges", "-DLIVELY"), 2);
}

Test(fuzz_quests, a_lander_in_a_cave)
{
    assert_ends(quest("cavern", ""), 1);
}

Test(fuzz_quests, a_snake_that_must_grow)
{
    assert_ends(quest("serpent", ""), 1);
}

Test(fuzz_quests, four_crates_that_get_stuck)
{
    assert_ends(quest("depot", ""), 3);
}

Test(fuzz_quests, a_lock_that_gives_no_sign_of_progress)
{
    assert_ends(toy("DIALS"), 1);
}

Test(fuzz_quests, a_tower_of_seven_discs)
{
    assert_ends(toy("HANOI"), 1);
}

Test(fuzz_quests, a_sum_that_must_be_exact)
{
    assert_ends(toy("SUMS"), 2);
}

Test(fuzz_quests, a_button_that_must_be_held_just_so_long)
{
    assert_ends(toy("CHARGE"), 1);
}

Test(fuzz_quests, a_bridge_that_comes_and_goes)
{
    assert_ends(toy("BRIDGE"), 1);
}

Test(fuzz_quests, presses_that_must_fall_on_a_beat)
{
    assert_ends(toy("RHYTHM"), 1);
}

/* Each button has to be tried in each of 16,384 states. */
Test(fuzz_quests, a_lever_that_does_nothing_until_the_dials_are_right)
{
    const char *game = toy("DIALS -DSILENT");
    if (soak_count(1, 10) == 1) cr_assert(is_ended(game, 3, 250000));
    for (int seed = 1; seed <= (int)soak_count(0, 10); seed++)
        cr_assert(is_ended(game, seed, 1000000));
}
