/* What the gate cannot see or account for is a failure, and what it cannot replace stays. */
#include "support/support.h"

SUITE(gate_gaps);

static void record_blips(void)
{
    const char *game = build_game("tests/zoo/blip.c", "-DFIXED");
    shell("mkdir replays && cp %s good.so && cp %s bad.so", game,
          build_game("tests/zoo/blip.c", ""));
    assert_verdict(simctl("record --sim good.so --ticks 800 -o replays/a.simrec"), "pass");
    assert_verdict(simctl("record --sim good.so --ticks 700 -o replays/b.simrec"), "pass");
}

Test(gate_gaps, a_link_that_leads_nowhere_fails)
{
    record_blips();
    assert_verdict(simctl("verify replays --sim good.so"), "pass");
    shell("ln -s gone.simrec replays/c.simrec");
    struct outcome outcome = simctl("verify replays --sim good.so");
    assert_verdict(outcome, "unusable");
    assert_contains(member(outcome, "results.2.message"), "cannot read replays/c.simrec");
}

Test(gate_gaps, shards_that_lose_or_share_a_file_do_not_merge)
{
    record_blips();
    write_text("1.json", simctl("verify replays --sim good.so --shard 1/2").out);
    write_text("2.json", simctl("verify replays --sim good.so --shard 2/2").out);
    assert_verdict(simctl("merge 1.json 2.json"), "pass");

    shell("sed 's/\"results\":/\"lost\":/' 2.json >empty.json");
    struct outcome outcome = simctl("merge 1.json empty.json");
    assert_verdict(outcome, "unusable");
    assert_contains(member(outcome, "message"), "empty.json lacks results");

    shell("sed 's/\"index\":1/\"index\":2/' 1.json >again.json");
    outcome = simctl("merge 1.json again.json");
    assert_verdict(outcome, "unusable");
    assert_contains(member(outcome, "message"), "is in two shards");
}

Test(gate_gaps, an_archive_is_never_blessed)
{
    record_blips();
    shell("gzip replays/a.simrec && cp replays/a.simrec.gz before");
    struct outcome outcome = simctl("verify replays --sim bad.so --bless");
    assert_verdict(outcome, "diverged");
    assert_contains(member(outcome, "results.0.not_blessed"), "only a bare file");
    cr_assert(same_files("replays/a.simrec.gz", "before"));
}
