/* The passes of `check` that go through the hooks of a game with its own loop. Those that change
 * its surroundings are in tests/platform/program_test.c. */
#include "check/checking.h"
#include "program/programs.h"

SUITE(program_passes);

static const char sundry[] = "tests/games/sundry.c";

/* clang-format off */
FAULT(program_passes, draw_rng, "zoo", "", "presentation rng 90", "FAULT", "draw", "draw-seated")
FAULT(program_passes, static_cooldown, "zoo", "-DFLAT -DREMATCH", "hidden-state cooldown", "FAULT",
      "twin", "second-match", "restart")
FAULT(program_passes, world_write, "zoo", "-DFLAT", "world-write rubble 10", "FAULT", "twin")
FAULT(program_passes, save_mutates, "games", "", "save-mutates armour 30", "FAULT", "save")
/* clang-format on */

Test(program_passes, hooks_that_should_only_read)
{
    const char *game = own_loop(sundry, "-DREMATCH");
    expect_found(game, "queries", "meddle", "presentation gold");
    expect_quiet(game, "queries", "");
    expect_found(game, "describe-seldom", "stare", "presentation gold");
    expect_quiet(game, "describe-seldom", "");
    expect_found(own_loop("tests/games/save_mutates.c", "-DSAVED"), "save-seldom", "",
                 "save-mutates");
}

Test(program_passes, a_game_with_one_state_has_no_twin_and_no_blame)
{
    const char *game = own_loop(sundry, "-DREMATCH");
    const char *const habits[] = {"global", "pointer", "alone"};
    expect_quiet(game, "twin", "");
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++) {
        struct outcome checked =
            simctl("check --sim %s --ticks 20 %s", game, switched_on(habits[i]));
        assert_findings(checked, "");
        assert_contains(member(checked, "skipped"), "do not work on a second state");
    }
}

Test(program_passes, a_state_in_a_global_may_still_have_a_twin)
{
    expect_quiet(zoo_loop("static_cooldown", "-DFLAT -DIN_GLOBAL -DFIXED"), "twin", "");
    expect_found(zoo_loop("static_cooldown", "-DFLAT -DIN_GLOBAL"), "twin", "",
                 "hidden-state cooldown");
}

Test(program_passes, what_is_skipped_names_its_hook)
{
    struct outcome checked = simctl("check --sim %s --ticks 5", zoo_loop("local_seat", " -DFIXED"));
    const char *skipped = member(checked, "skipped");
    assert_contains(skipped, "the `draw` hook");
    assert_contains(skipped, "the `tick` hook, with `init` or SIMCTL_FLAT");
    assert_contains(skipped, "leaks");
}

/* Each match also leaves a block with the engine, which is older than the match. */
Test(program_passes, leaks_are_listed)
{
    const char *game = own_loop(sundry, "-DREMATCH");
    struct outcome leaky = check_only(game, "repeat", "leak");
    assert_findings(leaky, "");
    assert_member(leaky, "leaks.0.count", "3");
    assert_member(leaky, "leaks.0.line", marked_line(sundry, "/* leak */"));
    assert_member(leaky, "leaks.1", "(none)");
    assert_member(check_only(game, "repeat", ""), "leaks", "[]");
}
