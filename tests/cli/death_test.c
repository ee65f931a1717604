/* The game cannot take simctl down, and its death is a result. */
#include "support/support.h"

SUITE(death);

static const char *hooks(const char *flags)
{
    return build_game("tests/games/hooks.c", flags);
}

static struct outcome record_hooks(const char *in, const char *by)
{
    shell("rm -f a.simrec");
    return simctl("record --sim %s --ticks 100 --param in=%s --param by=%s -o a.simrec", hooks(""),
                  in, by);
}

Test(death, dies_in_all_three_forms_and_its_recording_dies_again)
{
    static const char *const cases[][5] = {{"", "10", "crashed", "signal", "17"},
                                           {"-DHANG", "0.5", "hung", "hang", "13"},
                                           {"-DEXIT", "10", "crashed", "exit", "15"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *game = format("--sim %s --timeout %s",
                                  build_game("tests/zoo/dies.c", cases[i][0]), cases[i][1]);
        struct outcome runs[2];
        runs[0] = simctl("record %s -o %zu.simrec", game, i);
        runs[1] = simctl("replay %zu.simrec %s", i, game);
        for (int run = 0; run < 2; run++) {
            assert_verdict(runs[run], cases[i][2]);
            assert_member(runs[run], "tick", "500");
            assert_member(runs[run], "death", cases[i][3]);
            assert_contains(member(runs[run], "message"), format("dies.c:%s", cases[i][4]));
        }
        assert_member(simctl("info %zu.simrec", i), "ticks", "500");
        struct outcome mended =
            simctl("replay %zu.simrec --sim %s", i, build_game("tests/zoo/dies.c", "-DFIXED"));
        assert_verdict(mended, "pass");
        assert_contains(member(mended, "notes"), "ended early");
    }
}

Test(death, a_crash_has_its_signal_and_backtrace)
{
    static const char *const cases[][2] = {
        {"segv", "SIGSEGV"}, {"abort", "SIGABRT"}, {"overflow", "SIGSEGV"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome outcome = record_hooks("tick", cases[i][0]);
        assert_member(outcome, "signal", cases[i][1]);
        assert_member(outcome, "tick", "50");
        assert_contains(member(outcome, "backtrace"), "tests/games/hooks.c");
        cr_assert_null(strstr(member(outcome, "backtrace"), "harness/"));
        assert_contains(outcome.err, "\"last\": \"words\"");
    }
}

Test(death, one_with_no_last_words_still_has_its_tick_and_recording)
{
    static const char *const ways[] = {"kill", "quick_exit"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        assert_verdict(record_hooks("tick", ways[i]), "crashed");
        assert_member(simctl("replay a.simrec --sim %s", hooks("")), "tick", "50");
    }
    struct outcome deaf = simctl(
        "record --sim %s --param in=tick --param by=deaf --timeout 0.5 -o b.simrec", hooks(""));
    assert_verdict(deaf, "hung");
    assert_member(deaf, "tick", "50");
}

Test(death, any_hook_may_fail_or_crash)
{
    static const char *const cases[][2] = {
        {"init", "0"},      {"tick", "50"},   {"describe", "50"}, {"invariant", "50"},
        {"release", "100"}, {"close", "100"}, {"bot", "50"},      {"save", "100"}};
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        const char *hook = cases[i / 2][0];
        struct outcome outcome = record_hooks(hook, i % 2 ? "segv" : "fail");
        assert_verdict(outcome, "crashed");
        assert_member(outcome, "tick", cases[i / 2][1]);
        assert_contains(member(outcome, "message"), i % 2 ? "SIGSEGV" : "cheese?");
        assert_contains(member(outcome, "message"), hook);
        /* A replay calls neither of these. */
        bool again = strcmp(hook, "bot") != 0 && strcmp(hook, "save") != 0;
        cr_assert_eq(strstr(member(outcome, "next"), "replay") != NULL, again);
        assert_verdict(simctl("replay a.simrec --sim %s", hooks("")), again ? "crashed" : "pass");
    }
}

Test(death, a_failed_open_gets_no_close_and_a_failed_init_no_release)
{
    struct outcome outcome = record_hooks("open", "fail");
    assert_verdict(outcome, "unusable");
    cr_assert_null(strstr(outcome.err, "closed"));
    cr_assert_neq(shell("test -e a.simrec").status, 0);
    outcome = record_hooks("init", "fail");
    assert_contains(outcome.err, "closed");
    cr_assert_null(strstr(outcome.err, "released"));
    assert_contains(record_hooks("none", "none").err, "released\nclosed\n");
}

Test(death, a_broken_invariant_is_kept_and_reproduced)
{
    assert_verdict(record_hooks("none", "rule"), "invariant");
    struct outcome outcome = simctl("replay a.simrec --sim %s", hooks(""));
    assert_verdict(outcome, "invariant");
    assert_member(outcome, "tick", "50");
    assert_contains(member(outcome, "message"), "the clock reached 50");
}

Test(death, a_game_that_takes_the_files_descriptor_destroys_nothing)
{
    write_text("a.simrec", "precious");
    assert_verdict(
        simctl("record --sim %s --param in=tick --param by=tidying -o a.simrec", hooks("")),
        "error");
    cr_assert_str_eq((const char *)read_file("a.simrec").data, "precious");
}

Test(death, a_bot_that_overruns_its_input_is_at_fault)
{
    assert_contains(member(record_hooks("none", "oversize"), "message"), "input_size");
}

Test(death, what_the_game_says_cannot_drive_the_terminal)
{
    struct outcome outcome = shell(
        "simctl record --sim %s --param in=tick --param by=fail -o a.simrec; simctl info a.simrec",
        hooks(""));
    assert_contains(outcome.out, "out of \\x1b[31mcheese\\xff");
    cr_assert_null(strchr(outcome.out, '\033'));
}

Test(death, a_divergence_stands_if_the_game_dies_on_the_way_to_a_keyframe)
{
    const char *source = "tests/games/herd.c";
    assert_verdict(simctl("record --sim %s --ticks 700 -o a.simrec", build_game(source, "")),
                   "pass");
    struct outcome outcome = simctl(
        "replay a.simrec --sim %s",
        build_game(source,
                   "'-DFAULT=herd->extra_item = 1' '-DMISUSE=if (herd->tick == 120) abort()'"));
    assert_verdict(outcome, "diverged");
    assert_member(outcome, "tick", "100");
    assert_contains(member(outcome, "notes"), "SIGABRT");
}

Test(death, ending_simctl_leaves_no_process_and_no_file)
{
    struct outcome outcome =
        shell("simctl record --sim %s --param in=tick --param by=deaf --timeout 600 -o a.simrec "
              "2>log & pid=$!\n"
              "until grep -q words log; do sleep 0.05; done\n"
              "child=$(cat /proc/$pid/task/$pid/children); kill $pid; wait $pid\n"
              "for try in $(seq 200); do grep -qs '^State:.[^Z]' /proc/${child%% }/status || "
              "break; sleep 0.05; done\n"
              "test -n \"$child\" && ! grep -qs '^State:.[^Z]' /proc/${child%% }/status && ls -A",
              hooks(""));
    cr_assert_str_eq(outcome.out, "log\n");
}
