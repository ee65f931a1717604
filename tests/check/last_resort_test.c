/* What `check` says when its usual experiments explain nothing. */
#include <stdlib.h>

#include "check/checking.h"

SUITE(check_last_resort);

static struct outcome check_with(const char *habits, const char *flags)
{
    unsetenv("OMP_WAIT_POLICY");
    return simctl("check --sim %s --ticks 20 %s %s", build_game("tests/games/sundry.c", ""),
                  switched_on(habits), flags);
}

Test(check_last_resort, a_difference_from_the_plain_run_alone_is_no_pass)
{
    struct outcome found = check_with("feels", "");
    assert_findings(found, "unexplained gold 10");
    assert_contains(member(found, "findings.0.message"), "the plain run");
    assert_findings(check_with("", ""), "");
}

Test(check_last_resort, a_death_in_the_baseline_alone_is_no_pass)
{
    struct outcome found = check_with("faints", "--only repeat");
    assert_findings(found, "unexplained tick 10");
    assert_contains(member(found, "findings.0.message"), "but not in the plain one");
    assert_contains(member(found, "findings.0.death_message"), "SIGABRT");
}

Test(check_last_resort, a_difference_that_does_not_come_again_is_no_pass)
{
    const char *const cases[][2] = {{"--only seat-0", "from one run to the next"},
                                    {"--only restart", "no cause was found"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_text("once", "");
        struct outcome found = check_with("once", cases[i][0]);
        assert_findings(found, "unexplained the state 10");
        assert_contains(member(found, "findings.0.message"), cases[i][1]);
        assert_findings(check_with("once", cases[i][0]), "");
    }
}

Test(check_last_resort, state_that_no_variable_holds)
{
    struct outcome found = check_with("kernel", "--only restart");
    assert_findings(found, "unexplained gold 10");
    assert_contains(member(found, "findings.0.message"), "does not help");
}

Test(check_last_resort, what_only_one_pass_does)
{
    assert_findings(check_with("rounds floats", "--only draw-seated"), "fp-mode fesetround 1");
    struct outcome harmless = check_with("rounds litter", "--only draw-seated");
    assert_findings(harmless, "");
    assert_contains(member(harmless, "notes"), "leaves the floating-point mode changed");
    assert_contains(member(harmless, "notes"), "in the pass draw-seated");
}

Test(check_last_resort, a_describe_that_writes_is_traced_to_the_first_tick_that_feels_it)
{
    assert_findings(check_with("stare", "--only describe-seldom"), "presentation gold 2");
    assert_findings(check_with("", "--only describe-seldom"), "");
}
