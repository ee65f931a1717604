/* The passes of `check` that change a game's surroundings, on a game with its own loop. */
#include "program/programs.h"

SUITE(platform_program);

/* clang-format off */
FAULT(platform_program, libc_rand, "zoo", "", "impure-call rand 50", "FAULT", "answers-1", "answers-highest")
FAULT(platform_program, wall_clock, "zoo", "", "impure-call time 120", "FAULT", "answers-2")
FAULT(platform_program, uninit_spawn, "zoo", "", "uninitialised units[5].morale 120", "FAULT", "poison")
FAULT(platform_program, address_order, "zoo", "", "address units[10].gold", "first->gold++", "addresses")
FAULT(platform_program, local_seat, "zoo", "", "seat rng 30", "FAULT", "seat")
FAULT(platform_program, race, "games", "", "race pressure", "FAULT", "threads")
FAULT(platform_program, locale, "games", "", "locale speed 60", "FAULT", "locale")
FAULT(platform_program, fp_mode, "games", "", "fp-mode fesetround 40", "FAULT", "fp-mode")
FAULT(platform_program, unexplained, "games", "", "unexplained luck 70", "FAULT", "repeat")
/* clang-format on */

Test(platform_program, what_comes_from_outside)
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
