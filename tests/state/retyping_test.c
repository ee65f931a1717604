/* A field whose type has changed passes only while it holds the very same numbers. */
#include "support/support.h"

SUITE(retyping);

static const char *retyped(const char *type, const char *part, const char *value)
{
    return build_game("tests/games/retyped.c",
                      format("'-DTYPE=%s' -DPART=%s '-DVALUE=%s'", type, part, value));
}

static void record(const char *module)
{
    assert_verdict(simctl("record --sim %s --ticks 9 -o a.simrec", module), "pass");
}

/* The value is right up to tick 4, and then only once it is cut to the recorded type. */
static void assert_parts_at_tick_5(const char *type, const char *value)
{
    struct outcome replay = simctl("replay a.simrec --sim %s", retyped(type, "value", value));
    assert_verdict(replay, "diverged");
    assert_member(replay, "tick", "5");
    assert_member(replay, "fields.0.path", "value");
}

Test(retyping, a_whole_number_becomes_a_float)
{
    record(retyped("int32_t", "value", "-n"));
    assert_parts_at_tick_5("double", "-n - (n == 5) * 0.25");
}

Test(retyping, a_float_becomes_a_whole_number_or_a_wider_float)
{
    record(retyped("float", "value", "n << 30"));
    assert_parts_at_tick_5("int64_t", "(n << 30) + (n == 5)");
    assert_parts_at_tick_5("double", "(n << 30) + (n == 5)");
    assert_parts_at_tick_5("long double", "(n << 30) + (n == 5) * 0x1p-28L");
}

Test(retyping, a_union_whose_members_have_moved_apart_is_refused)
{
    record(retyped("union { int32_t a; struct { int16_t x, y; } b; }", "value.a", "n"));
    const char *moved = retyped("union { int32_t a; struct { int16_t y, x; } b; }", "value.a", "n");
    assert_unusable(simctl("replay a.simrec --sim %s", moved), "the union value is laid out");
}
