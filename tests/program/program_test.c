/* Games that keep their own loop, as --sim ./game. */
#include "check/checking.h"
#include "program/programs.h"

SUITE(program);

static void record(const char *sim, int ticks)
{
    assert_verdict(simctl("record --sim %s --players 2 --ticks %d -o m.simrec", sim, ticks),
                   "pass");
}

Test(program, it_hashes_as_the_same_game_does_as_a_module)
{
    /* Flat with pointers and bit-fields, described, and saved. */
    const char *const games[] = {"mixed_layout", "innocent", "stale_cache"};
    for (size_t i = 0; i < sizeof games / sizeof *games; i++) {
        record(build_game(format("tests/zoo/%s.c", games[i]), ""), 100);
        struct outcome replayed = simctl("replay m.simrec --sim %s", zoo_loop(games[i], ""));
        assert_verdict(replayed, "pass");
        assert_member(replayed, "ticks", "100");
    }
}

Test(program, a_desync_is_followed_to_its_field_and_line)
{
    const char *good = zoo_loop("blip", "-DFIXED");
    const char *bad = zoo_loop("blip", "-DON_STACK");
    record(good, 800);
    assert_verdict(simctl("verify m.simrec --sim %s", good), "pass");
    assert_member(simctl("verify m.simrec --sim %s", bad), "results.0.verdict", "diverged");
    assert_verdict(simctl("compare m.simrec --sim %s --sim %s", good, good), "pass");
    struct outcome found = simctl("bisect m.simrec --sim %s --sim %s", good, bad);
    assert_member(found, "tick", "777");
    assert_member(found, "fields.0.path", "bases[2].shown_stock");
    assert_member(found, "writes.0.line", marked_line("tests/zoo/blip.c", "FAULT"));
}

Test(program, a_crash_has_its_line_and_shrinks)
{
    const char *game = zoo_loop("dies", "");
    struct outcome crashed = simctl("record --sim %s --ticks 600 -o m.simrec", game);
    assert_verdict(crashed, "crashed");
    assert_member(crashed, "tick", "500");
    assert_contains(member(crashed, "message"), "SIGSEGV");
    assert_contains(member(crashed, "message"), "dies.c:");
    assert_verdict(simctl("shrink m.simrec --sim %s -o s.simrec", game), "pass");
    assert_member(simctl("replay s.simrec --sim %s", game), "tick", "500");

    write_text("start", format("#!/bin/sh\n'%s' --headless\n", game));
    shell("chmod +x start");
    assert_contains(member(simctl("replay m.simrec --sim start"), "message"), "SIGSEGV");
}

Test(program, a_hang_and_an_exit_are_verdicts)
{
    struct outcome hung =
        simctl("record --sim %s --timeout 2 -o m.simrec", zoo_loop("dies", "-DHANG"));
    assert_verdict(hung, "hung");
    assert_contains(member(hung, "message"), "at tick 500, at dies.c:");
    struct outcome exited = simctl("record --sim %s -o n.simrec", zoo_loop("dies", "-DEXIT"));
    assert_verdict(exited, "crashed");
    assert_contains(member(exited, "message"), "exited with status 0 at tick 500");
}

Test(program, leaving_the_loop_early_is_no_pass)
{
    const char *game = zoo_loop("blip", "-DFIXED -DLEAVE_AT=51");
    record(build_game("tests/zoo/blip.c", "-DFIXED"), 100);
    struct outcome left = simctl("replay m.simrec --sim %s", game);
    assert_verdict(left, "crashed");
    assert_contains(member(left, "message"), "left its loop");
    struct outcome checked = simctl("check --sim %s --only repeat", game);
    assert_verdict(checked, "pass");
    assert_member(checked, "ticks", "50");
    assert_contains(checked.out, "ended the match after tick 50");
    checked = simctl("check --sim %s", zoo_loop("blip", "-DFIXED -DLEAVE_AT=1"));
    assert_verdict(checked, "unusable");
    assert_contains(member(checked, "message"), "no ticks");
}

Test(program, one_that_cannot_be_driven_is_told_why)
{
    record("derelict", 5);
    write_text("script", "#!/bin/sh\nexit 0\n");
    write_text("waits", "#!/bin/sh\nexec sleep 100\n");
    write_text("windows.exe", "MZ");
    assert_contains(member(simctl("replay m.simrec --sim script"), "message"), "chmod +x");
    shell("chmod +x script waits");
    const char *const cases[][2] = {
        {"/bin/true", "never calls the recorder"},
        {"script", "exited with status 0 before it called simctl_recorder_open"},
        {"waits --timeout 0.1", "ran out of time before it called simctl_recorder_open"},
        {"windows.exe", "another kind of machine"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome refused = simctl("replay m.simrec --sim %s", cases[i][0]);
        assert_verdict(refused, "unusable");
        assert_contains(member(refused, "message"), cases[i][1]);
    }
    struct outcome miscounted =
        simctl("record --sim %s -o n.simrec", zoo_loop("blip", "-DMISCOUNT"));
    assert_verdict(miscounted, "unusable");
    assert_contains(member(miscounted, "message"), "tick 0");
}

Test(program, a_game_with_no_table_records_bytes_that_a_replay_names)
{
    cr_assert_eq(shell("%s m.simrec 800", zoo_loop("blip", "-DFIXED")).status, 0);
    struct outcome same = simctl("replay m.simrec --sim %s", zoo_loop("blip", "-DFIXED"));
    assert_verdict(same, "pass");
    assert_contains(member(same, "notes"), "simctl layout");
    assert_verdict(simctl("replay m.simrec --sim %s", zoo_loop("blip", "-DFIXED -g0")), "pass");
    struct outcome found = simctl("replay m.simrec --sim %s", zoo_loop("blip", "-DON_STACK"));
    assert_member(found, "fields.0.path", "bases[2].shown_stock");
}

Test(program, a_checksum_names_the_tick)
{
    record(zoo_loop("blip", "-DFIXED -DCHECKSUM"), 800);
    struct outcome found = simctl("replay m.simrec --sim %s", zoo_loop("blip", "-DCHECKSUM"));
    assert_member(found, "tick", "777");
    assert_member(found, "fields.0.path", "checksum");
}

Test(program, check_rolls_back_where_the_game_allows)
{
    assert_findings(simctl("check --sim %s --ticks 20 --only rollback-1",
                           zoo_loop("static_cooldown", "-DFLAT -DREMATCH")),
                    "hidden-state cooldown 2");
}

Test(program, check_passes_a_clean_game_and_says_what_it_left_out)
{
    struct outcome plain = simctl("check --sim %s --ticks 60", zoo_loop("blip", "-DFIXED"));
    assert_findings(plain, "");
    assert_contains(member(plain, "skipped"), "SIMCTL_FLAT");
    assert_contains(member(plain, "skipped"), "SIMCTL_RECORDER_REMATCH");
    struct outcome whole =
        simctl("check --sim %s --ticks 60", zoo_loop("innocent", "-DFLAT -DREMATCH"));
    assert_findings(whole, "");
    assert_contains(member(whole, "passes"), "late-join");
    assert_contains(member(whole, "passes"), "second-match");
}

/* A terminal signals the game too, which must not be taken for its crash. */
Test(program, an_interrupted_search_blames_nothing_on_the_game)
{
    struct outcome stopped =
        shell("setsid env --default-signal=INT simctl fuzz --sim %s --time 10m -o out & pid=$!; "
              "until [ -e out/search.state ] || ! kill -0 $pid; do sleep 0.02; done; "
              "sleep 0.2; kill -s INT -- -$pid; wait $pid",
              zoo_loop("blip", "-DFIXED"));
    cr_assert_eq(stopped.status, 0, "%s%s", stopped.out, stopped.err);
    assert_contains(stopped.out, "interrupted");
}

Test(program, a_tick_count_in_the_state_follows_a_rollback)
{
    const char *game = zoo_loop("blip", "-DFIXED -DFLAT -DCOUNT='*(uint32_t *)state'");
    struct outcome checked = simctl("check --sim %s --ticks 20 --only rollback-8", game);
    assert_findings(checked, "");
    assert_contains(member(checked, "passes"), "rollback-8");
}

Test(program, check_poisons_the_stack_that_sets_a_match_up)
{
    const char *game = own_loop("tests/games/uninit_setup.c", "-DON_STACK");
    assert_findings(simctl("check --sim %s --ticks 2 --only poison", game), "uninitialised gold 0");
}
