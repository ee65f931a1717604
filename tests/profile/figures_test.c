/* What `simctl profile` measures, and when it refuses to. */
#include <stdlib.h>
#include <unistd.h>

#include "libretro/cores.h"
#include "profile/stopwatch.h"

SUITE(profile);

Test(profile, gives_percentiles_the_slowest_ticks_and_the_share_of_a_frame)
{
    record_stopwatch(200);
    struct outcome seen = profile_stopwatch("", "--runs 2");
    assert_verdict(seen, "pass");
    assert_member(seen, "builds.0.tick",
                  "{\"count\":200,\"mean_ns\":1135000,\"p50_ns\":1000000,\"p90_ns\":1000000,"
                  "\"p99_ns\":3000000,\"p99_9_ns\":20000000,\"max_ns\":20000000}");
    assert_member(seen, "builds.0.slowest.0", "{\"tick\":120,\"time_ns\":20000000}");
    assert_member(seen, "builds.0.slowest.1", "{\"tick\":50,\"time_ns\":3000000}");
    assert_member(seen, "builds.0.budget_share", "{\"p50\":0.06,\"p99\":0.18,\"max\":1.2}");
    assert_member(seen, "builds.0.over_budget", "1");
    assert_member(seen, "builds.0.hash.p50_ns", "50000");
    assert_member(seen, "builds.0.save.p50_ns", "250000");
    assert_member(seen, "builds.0.load.p50_ns", "1500000");
    /* 1.5 + 11 * 1.3 ms fit in 16.7, and so do 1.5 + 4 * 3.3. */
    assert_member(seen, "builds.0.rollback_depth", "{\"p50\":10,\"p99\":3}");

    seen = profile_stopwatch("", "--runs 2 --budget 2.9");
    assert_member(seen, "builds.0.over_budget", "5");
    assert_member(seen, "builds.0.rollback_depth", "{\"p50\":0,\"p99\":0}");
}

Test(profile, a_tick_that_is_slow_in_one_run_is_not_among_the_slowest)
{
    record_stopwatch(60);
    struct outcome seen = profile_stopwatch("interrupted", "--runs 3");
    assert_member(seen, "builds.0.slowest.0.tick", "50");
    assert_member(seen, "builds.0.over_budget", "0");
    assert_member(seen, "builds.0.tick_as_run.max_ns", "51000000");
    assert_member(seen, "builds.0.over_budget_as_run", "3");
    assert_contains(member(seen, "notes"), "1.8 times their best");
    assert_contains(profile_stopwatch("interrupted", "--runs 1").err, "the machine's doing");
}

Test(profile, measures_a_stretch)
{
    record_stopwatch(200);
    struct outcome seen = profile_stopwatch("", "--runs 2 --since 121 --until 160");
    assert_member(seen, "ticks", "160");
    assert_member(seen, "measured_ticks", "40");
    assert_member(seen, "builds.0.slowest.0.tick", "150");
    assert_member(seen, "builds.0.zones.0.calls", "40");
    assert_verdict(profile_stopwatch("", "--since 201"), "usage");
}

Test(profile, a_replay_that_fails_is_no_benchmark)
{
    record_stopwatch(60);
    write_text("page.html", "old");
    struct outcome seen = profile_stopwatch("", format("--sim %s --html page.html", stopwatch(99)));
    assert_verdict(seen, "diverged");
    assert_member(seen, "tick", "40");
    assert_member(seen, "builds", "(none)");
    assert_member(seen, "next", format("simctl replay a.simrec --sim %s", stopwatch(99)));
    cr_assert_str_eq((const char *)read_file("page.html").data, "old");

    seen = profile_stopwatch("flaky", "--runs 3");
    assert_verdict(seen, "diverged");
    assert_contains(member(seen, "next"), "simctl check");
    assert_verdict(profile_stopwatch("broken", ""), "invariant");
    assert_verdict(profile_stopwatch("crashing-load", "--runs 1"), "crashed");
}

Test(profile, gives_no_rollback_depth_without_snapshots_that_work)
{
    record_stopwatch(60);
    struct outcome seen = profile_stopwatch("lossy-load", "--runs 2");
    assert_verdict(seen, "pass");
    assert_member(seen, "builds.0.rollback_depth", "(none)");
    assert_contains(member(seen, "skipped.0.why"), "diverges at tick 2");
    assert_contains(member(seen, "next"), "simctl check");

    seen = simctl("profile a.simrec --runs 1 --sim %s",
                  build_game("tests/games/stopwatch.c", "-pthread -DNO_SNAPSHOTS"));
    assert_member(seen, "builds.0.save", "(none)");
    assert_contains(member(seen, "skipped.0.why"), "`save` and `load`");
}

Test(profile, builds_differ_only_beyond_the_noise)
{
    static const struct {
        const char *quirk;
        int percent, runs;
        const char *outcome;
    } cases[] = {{"", 110, 8, "slower"},       {"", 90, 8, "faster"},
                 {"", 101, 8, "within-noise"}, {"noisy", 110, 8, "within-noise"},
                 {"noisy", 200, 8, "slower"},  {"drifting", 100, 8, "within-noise"},
                 {"", 200, 7, "too-few-runs"}};
    record_stopwatch(5);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome seen =
            profile_stopwatch(cases[i].quirk, format("--sim %s --runs %d",
                                                     stopwatch(cases[i].percent), cases[i].runs));
        assert_verdict(seen, "pass");
        assert_member(seen, "comparison.outcome", cases[i].outcome);
        if (i > 0) continue;
        assert_member(seen, "comparison.ratio", "1.1");
        assert_contains((const char *)read_file("runs").data, "100 110 110 100 100 110 110 100 ");
    }
}

Test(profile, works_on_flat_games_cores_pipes_and_cut_files)
{
    const char *blip = build_game("tests/zoo/blip.c", "-DFIXED");
    assert_verdict(simctl("record --sim %s --ticks 300 -o a.simrec", blip), "pass");
    struct outcome seen = simctl("profile - --sim %s <a.simrec", blip);
    assert_verdict(seen, "pass");
    assert_member(seen, "builds.0.tick.count", "300");
    assert_member(seen, "builds.0.load.count", "150");
    assert_member(seen, "builds.0.zones", "[]");

    const char *core = toy_core("");
    assert_verdict(
        simctl("record --sim 'libretro:%s' --content game.toy --ticks 100 -o b.simrec", core),
        "pass");
    assert_member(simctl("profile b.simrec --content game.toy --runs 2 --sim 'libretro:%s'", core),
                  "builds.0.load.count", "100");

    assert_verdict(simctl("record --sim derelict --ticks 3000 -o c.simrec"), "pass");
    cr_assert_eq(truncate("c.simrec", (off_t)read_file("c.simrec").size / 2), 0);
    seen = simctl("profile c.simrec --runs 2");
    assert_verdict(seen, "truncated");
    assert_member(seen, "builds.0.tick.count", member(simctl("replay c.simrec"), "ticks"));
}

Test(profile, memory_does_not_grow_with_ticks)
{
    const char *blip = build_game("tests/zoo/blip.c", "-DFIXED");
    int ticks = (int)soak_count(600000, 9 * 216000);
    assert_verdict(simctl("record --sim %s --ticks %d -o a.simrec", blip, ticks), "pass");
    /* ASan would keep all that is freed. */
    setenv("ASAN_OPTIONS", "abort_on_error=1:quarantine_size_mb=0", true);
    struct outcome brief = simctl("profile a.simrec --sim %s --runs 2 --until 20000", blip);
    struct outcome whole = simctl("profile a.simrec --sim %s --runs 2", blip);
    assert_member(whole, "measured_ticks", format("%d", ticks));
    cr_assert_lt(whole.peak_memory_kb, brief.peak_memory_kb + 2000);
}

Test(profile, refuses_a_wrong_call)
{
    static const char *const calls[] = {"--runs 0",
                                        "--budget fast",
                                        "--budget -1",
                                        "--since 9 --until 8",
                                        "--html -",
                                        "--trace a.simrec",
                                        "--trace out --html out",
                                        "--sim derelict --sim derelict --sim derelict"};
    assert_verdict(simctl("record --sim derelict --ticks 10 -o a.simrec"), "pass");
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        assert_verdict(simctl("profile a.simrec %s", calls[i]), "usage");
    assert_verdict(simctl("profile a.simrec --html no/such/folder.html"), "error");
    assert_verdict(simctl("profile a.simrec --trace /dev/full"), "error");
    assert_verdict(simctl("profile absent.simrec"), "unusable");
}
