/* Causes that gcc and clang can show on this machine. tests/platform has the rest. */
#include "support/matrix.h"

NATIVE_MATRIX_SUITE(matrix_cause);

static struct outcome run_zoo(const char *game, const char *targets, const char *flags)
{
    const char *source = in_repo(format("tests/zoo/%s.c", game));
    record_source(source, flags);
    return run_matrix(targets, source, flags);
}

Test(matrix_cause, argument_order_is_inferred_with_its_line)
{
    struct outcome outcome = run_zoo("argument_order", "gcc-O0,gcc-O2,clang", "");
    assert_cause(outcome, "clang", "64", "argument-order");
    assert_member(outcome, "cause", "argument-order");
    assert_member(outcome, "site.line", "20");
    assert_member(outcome, "groups", "[[\"gcc-O0\",\"gcc-O2\"],[\"clang\"]]");
    assert_verdict(run_zoo("argument_order", "gcc-O2,clang", "-DFIXED"), "pass");
}

Test(matrix_cause, a_reference_is_found_outside_the_matrix)
{
    struct outcome outcome = run_zoo("overflow", "gcc-O0", "");
    assert_cause(outcome, "gcc-O0", "31", "overflow");
    assert_member(outcome, "targets.1", "(none)");
    assert_contains(member(outcome, "fix"), "-fwrapv");
    assert_verdict(run_zoo("overflow", "gcc-O0,gcc-O2", "-fwrapv"), "pass");
}

/* Only clang's build leaves anything but zeros on the stack, whatever the frames' layout. */
Test(matrix_cause, a_local_that_is_never_set_is_named)
{
    write_game(
        "int32_t bonus;",
        "#ifdef __clang__\nenum { LITTER = 7 };\n#else\nenum { LITTER = 0 };\n#endif\n"
        "static void litter(void) { volatile int cells[256]; for (int i = 0; i < 256; i++) "
        "cells[i] = LITTER; }\n"
        "static int bonus(int rank) { volatile int table[64]; table[0] = 0; return table[rank]; }\n"
        "static void (*volatile first)(void) = litter; static int (*volatile then)(int) = bonus;",
        "first();\ngame->bonus = then(game->tick == 40 ? 20 : 0);");
    record_source("game.c", "");
    assert_cause(run_matrix("gcc-O2,clang", "game.c", ""), "clang", "40", "uninitialised");
}

/* The targets split as the order of arguments does, and the line has two calls in one list. It also
 * overflows and casts out of range in every tick, harmlessly. None of that is the cause. */
Test(matrix_cause, a_difference_that_nothing_settles_has_no_cause)
{
    write_game("int32_t cells[9]; uint8_t hue; int32_t noise;",
               "#ifdef __clang__\nenum { BONUS = 1 };\n#else\nenum { BONUS = 2 };\n#endif\n"
               "static int twice(int x) { int sum = x; sum += x; return sum; }\n"
               "static int most(int a, int b) { return a > b ? a : b; }",
               "game->hue = (uint8_t)(300.0f + (float)game->tick);\n"
               "game->noise = game->noise * 1103515245 + 12345;\n"
               "for (int i = 0; game->tick == 20 && i < 9; i++)\n"
               "    game->cells[i] = most(twice(i), twice(3)) + BONUS;");
    record_source("game.c", "");
    struct outcome outcome = run_matrix("gcc-O2,clang", "game.c", "");
    assert_cause(outcome, "clang", "20", "(none)");
    /* Nine words are more than the recording's sums can name. */
    assert_member(outcome, "fields_total", "9");
    assert_member(outcome, "fields.8.values", "[18,17]");
}

Test(matrix_cause, the_table_groups_targets_that_agree)
{
    write_game("int32_t level;", "", "if (game->tick == 7) game->level = LEVEL;");
    record_source("game.c", "-DLEVEL=1");
    struct outcome text = shell(
        "simctl compare match.simrec --matrix gcc-O2,clang --source game.c --cflags -DLEVEL=2");
    cr_assert_eq(text.status, 1);
    assert_contains(text.out, "target         verdict   tick  first field    cause\n"
                              "gcc-O2, clang  diverged  7     level: 1 vs 2\n");
    assert_contains(text.err, "no build matches the recording");
}
