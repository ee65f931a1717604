/* What `check` says when no pass explains a difference. */
#include <stdlib.h>

#include "check/checking.h"

SUITE(check_last_resort);

static struct outcome check_with(const char *habits)
{
    unsetenv("OMP_WAIT_POLICY");
    return simctl("check --sim %s --ticks 20 %s", build_game("tests/games/sundry.c", ""),
                  switched_on(habits));
}

Test(check_last_resort, a_difference_from_the_plain_run_alone_is_no_pass)
{
    struct outcome found = check_with("feels");
    assert_findings(found, "unexplained gold 10");
    assert_contains(member(found, "findings.0.message"), "the plain run");
    assert_findings(check_with(""), "");
}

Test(check_last_resort, a_death_in_the_baseline_alone_is_no_pass)
{
    struct outcome found = check_with("faints");
    assert_findings(found, "unexplained tick 10");
    assert_contains(member(found, "findings.0.message"), "but not in the plain one");
    assert_contains(member(found, "findings.0.death_message"), "SIGABRT");
}
