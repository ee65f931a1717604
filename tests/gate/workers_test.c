/* A file is never passed or forgotten because the process that verifies it dies. */
#include "support/support.h"

SUITE(verify_workers);

/* In the match of seed 2, the game kills the process that is so many generations above its own. */
static void assert_only_that_file_fails(int generations, const char *cause)
{
    const char *game = build_game("tests/games/patricide.c", "");
    shell("for n in 1 2 3; do simctl record --sim %s --seed $n --ticks 9 -o $n.simrec; done", game);
    write_text("generations", format("%d", generations));
    struct outcome outcome = simctl("verify . --jobs 2 --sim %s", game);
    assert_verdict(outcome, "error");
    assert_member(outcome, "files_total", "3");
    assert_member(outcome, "failed", "1");
    assert_member(outcome, "results.1.verdict", "error");
    assert_contains(member(outcome, "results.1.file"), "2.simrec");
    assert_contains(member(outcome, "results.1.message"), cause);
}

Test(verify_workers, a_replay_that_is_killed_is_an_error)
{
    assert_only_that_file_fails(1, "`simctl replay` ended with status 137");
}

Test(verify_workers, a_worker_that_is_killed_is_an_error_and_not_the_games)
{
    assert_only_that_file_fails(2, "simctl's worker died of SIGKILL");
}
