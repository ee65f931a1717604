/* Each pass of `check` that needs no snapshots, on a game with its own loop. */
#include "check/checking.h"
#include "os/paths.h"
#include "program/programs.h"

SUITE(program_passes);

static const char sundry[] = "tests/games/sundry.c";

static struct outcome check_only(const char *game, const char *pass, const char *habits)
{
    return simctl("check --sim %s --ticks 125 --only %s %s", game, pass, switched_on(habits));
}

static void expect_quiet(const char *game, const char *pass, const char *habits)
{
    struct outcome quiet = check_only(game, pass, habits);
    assert_findings(quiet, "");
    assert_contains(member(quiet, "passes.0.name"), pass);
}

static struct outcome expect_found(const char *game, const char *pass, const char *habits,
                                   const char *finding)
{
    struct outcome found = check_only(game, pass, habits);
    assert_contains(findings_of(found), finding);
    assert_member(found, "findings.1", "(none)");
    return found;
}

/* A -DFIXED twin that makes no impure call gets no other answers, so it goes through all passes. */
static void expect_fault(const char *source, const char *flags, const char *const *passes,
                         const char *finding, const char *marker)
{
    const char *faulty = own_loop(source, flags);
    const char *fixed = own_loop(source, format("%s -DFIXED", flags));
    for (; *passes; passes++) {
        assert_placed(expect_found(faulty, *passes, "", finding), 0, source, marker);
        if (!starts_with(*passes, "answers")) expect_quiet(fixed, *passes, "");
    }
    if (starts_with(finding, "impure-call") || soak_count(0, 1))
        assert_findings(simctl("check --sim %s --ticks 125", fixed), "");
}

#define FAULT(name, folder, flags, finding, marker, ...)                                         \
    Test(program_passes, name)                                                                   \
    {                                                                                            \
        expect_fault("tests/" folder "/" #name ".c", flags, (const char *[]){__VA_ARGS__, NULL}, \
                     finding, marker);                                                           \
    }

/* clang-format off */
FAULT(draw_rng, "zoo", "", "presentation rng 90", "FAULT", "draw", "draw-seated")
FAULT(static_cooldown, "zoo", "-DFLAT -DREMATCH", "hidden-state cooldown", "FAULT",
      "twin", "second-match", "restart")
FAULT(world_write, "zoo", "-DFLAT", "world-write rubble 10", "FAULT", "twin")
FAULT(libc_rand, "zoo", "", "impure-call rand 50", "FAULT", "answers-1", "answers-highest")
FAULT(wall_clock, "zoo", "", "impure-call time 120", "FAULT", "answers-2")
FAULT(uninit_spawn, "zoo", "", "uninitialised units[5].morale 120", "FAULT", "poison")
FAULT(address_order, "zoo", "", "address units[10].gold", "first->gold++", "addresses")
FAULT(local_seat, "zoo", "", "seat rng 30", "FAULT", "seat")
FAULT(save_mutates, "games", "", "save-mutates armour 30", "FAULT", "save")
FAULT(race, "games", "", "race pressure", "FAULT", "threads")
FAULT(locale, "games", "", "locale speed 60", "FAULT", "locale")
FAULT(fp_mode, "games", "", "fp-mode fesetround 40", "FAULT", "fp-mode")
FAULT(unexplained, "games", "", "unexplained luck 70", "FAULT", "repeat")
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

Test(program_passes, what_comes_from_outside)
{
    const char *game = own_loop("tests/games/outside.c", "");
    expect_found(game, "answers-jumping", "budget", "impure-call clock 10");
    expect_quiet(game, "answers-jumping", "profile");
    expect_found(game, "answers-lowest", "crit", "impure-call rand 10");
    expect_quiet(game, "answers-lowest", "sparks");
    expect_found(game, "fresh-process", "stream", "gold 10");
    expect_quiet(game, "fresh-process", "");
    expect_found(own_loop("tests/games/race.c", "-DCORES"), "cores", "", "pressure 25");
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
