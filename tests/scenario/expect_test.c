/* Expectations on a state's fields. */
#include "scenario/play.h"

SUITE(expect);

/* Expects fields at tick 3 of a match in which seat 0's input is known. */
static struct outcome expecting(const char *flags, const char *fields)
{
    return try_scenario(
        flags, format("{'ticks': 5, 'expect': [{'tick': 3, 'fields': {%s}}], 'inputs': [{'set': {"
                      "'move_x': -5, 'token': 18446744073709551614, 'aim': {'x': 0.1, 'y': 'nan'},"
                      "'gear': 'LOW', 'slots': [1, 2, 3], 'crouch': true, 'lean': -2, 'name': 'Al'"
                      "}}]}",
                      fields));
}

/* Each case is the fields to expect, then the path, expected value and found value to report. */
static void assert_unmet(const char *flags, const char *const (*cases)[4], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct outcome outcome = expecting(flags, cases[i][0]);
        cr_assert_eq(outcome.status, 1, "%s: %s", cases[i][0], outcome.out);
        assert_member(outcome, "tick", "3");
        assert_member(outcome, "fields.0.path", cases[i][1]);
        if (cases[i][2]) assert_member(outcome, "fields.0.values.0", cases[i][2]);
        if (cases[i][3]) assert_member(outcome, "fields.0.values.1", cases[i][3]);
        assert_member(outcome, "fields.1", "(none)");
    }
}

Test(expect, what_holds_passes)
{
    assert_passes(expecting("", "'tick': 3, 'latest[*].buttons': 0, 'latest[0]': {"
                                "'move_x': {'min': -5, 'max': 2}, 'token': {'min': 1},"
                                "'aim': {'x': 0.1, 'y': 'nan'}, 'aim.x': {'max': 0.1},"
                                "'gear': 'GEAR_LOW', 'slots': [1, {'min': 2}, 3], 'crouch': true,"
                                "'lean': -2, 'name': 'Al'}"));
}

Test(expect, what_does_not_hold_is_named)
{
    static const char *const cases[][4] = {
        {"'tick': 2", "tick", "2", "3"},
        {"'latest[0].move_x': {'min': -4}", "latest[0].move_x", "at least -4", "-5"},
        {"'latest[0].lean': {'max': -3}", "latest[0].lean", "at most -3", "-2"},
        {"'tick': {'min': 4, 'max': 9}", "tick", "4 to 9", "3"},
        {"'latest[0].token': 18446744073709551615", "latest[0].token"},
        {"'latest[0].token': {'max': 5}", "latest[0].token", "at most 5"},
        {"'latest[0].aim.x': 0.10000001", "latest[0].aim.x"},
        {"'latest[0].aim.y': {'min': 0}", "latest[0].aim.y", "at least 0"},
        {"'latest[0].gear': 'HIGH'", "latest[0].gear", "GEAR_HIGH", "GEAR_LOW"},
        {"'latest[0].slots': [1, 2, 4]", "latest[0].slots[2]", "4", "3"},
        {"'latest[*].crouch': true", "latest[1].crouch", "true", "false"},
        {"'latest[0].name': 'A'", "latest[0].name", "A", "Al"},
    };
    assert_unmet("", cases, sizeof cases / sizeof *cases);
}

Test(expect, every_entry_is_checked_whatever_their_order)
{
    for (int wrong = 0; wrong < 4; wrong++) {
        static const int ticks[] = {5, 1, 3, 3};
        const char *list = "";
        for (int i = 0; i < 4; i++)
            list = format("%s{'tick': %d, 'fields': {'tick': %d}},", list, ticks[i],
                          i == wrong ? 99 : ticks[i]);
        struct outcome outcome = try_scenario("", format("{'ticks': 5, 'expect': [%s]}", list));
        cr_assert_eq(outcome.status, 1, "%s", outcome.out);
        assert_member(outcome, "tick", format("%d", ticks[wrong]));
    }
}

Test(expect, one_that_could_never_be_checked_is_refused)
{
    static const char *const cases[][2] = {
        {"", "expect[0].fields: this is empty"},
        {"'latest[0]': {}", "this is empty"},
        {"'tikc': 3", "did you mean \"tick\"?"},
        {"'latest[2].lean': 0", "latest has 2 elements"},
        {"'tick': null", "but found null"},
        {"'tick': -1", "from 0 to 4294967295"},
        {"'tick': {'mni': 1}", "did you mean \"min\"?"},
        {"'tick': {'min': null}", "give \"min\", \"max\" or both"},
        {"'tick': {'min': 4, 'max': 2}", "\"min\" is above \"max\""},
        {"'latest[0].slots': [1, 2]", "the list has 2 values, but the array holds 3"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_unusable(expecting("", cases[i][0]), cases[i][1]);
}

Test(expect, an_ignored_field_has_its_real_value)
{
    assert_passes(expecting("", "'sparks': 7"));
    cr_assert_eq(expecting("", "'sparks': 0").status, 1);
}

Test(expect, a_described_state_may_lack_a_field)
{
    static const char *const cases[][4] = {
        {"'units[104].hp': 3", "units[104].hp", "3"},
        {"'units[103]': {'mana': 1}", "units[103].mana", "1"},
        {"'units[103].name': 'scouts'", "units[103].name", "scouts", "scout"},
        {"'steps': [10, 20]", "steps", "2 values", "3 values"},
        {"'steps': [10, 20, 30, 40]", "steps", "4 values", "3 values"},
    };
    assert_unmet("-DDESCRIBED", cases, sizeof cases / sizeof *cases);
    assert_passes(try_scenario("-DDESCRIBED",
                               "{'ticks': 3, 'expect': [{'tick': 1, 'fields': {'steps': [10]}},"
                               "{'tick': 3, 'fields': {'steps': [10, 20, 30],"
                               "'units[103]': {'hp': 3, 'name': 'scout'}}}]}"));
}
