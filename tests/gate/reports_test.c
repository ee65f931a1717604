/* Files as players send them. */
#include "support/support.h"

SUITE(reports);

static const char *sim(void)
{
    return format("--sim %s", build_game("tests/zoo/blip.c", "-DFIXED"));
}

/* Each must run in this much memory, whatever it holds. */
static struct outcome capped(const char *command)
{
#ifdef __SANITIZE_ADDRESS__
    return shell("%s", command); /* ASan itself reserves terabytes */
#else
    return shell("ulimit -v 65536; %s", command);
#endif
}

static void assert_gives(const char *command, int status, const char *words)
{
    struct outcome outcome = capped(format("%s %s 2>&1", command, sim()));
    cr_assert_eq(outcome.status, status, "%s: %s", command, outcome.out);
    assert_contains(outcome.out, words);
}

static void record(const char *name, int ticks)
{
    assert_verdict(simctl("record %s --ticks %d -o %s", sim(), ticks, name), "pass");
}

Test(reports, a_recording_is_found_however_it_is_wrapped_or_named)
{
    shell("mkdir -p report/logs __MACOSX && echo log >report/logs/game.log && gzip -k "
          "report/logs/game.log && "
          "echo junk >__MACOSX/._a.simrec");
    record("report/replay.txt", 700);
    shell("gzip -c report/replay.txt >a.gz && zip -qr a.dat report __MACOSX && gzip -c a.dat "
          ">a.dat.gz && "
          "zip -q nested.zip a.gz && simctl convert a.gz -o - | gzip >text.gz");
    const char *files[] = {"report/replay.txt", "a.gz",       "a.dat",
                           "a.dat.gz",          "nested.zip", "text.gz"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        assert_gives(format("simctl replay %s", files[i]), 0, "700 ticks");
        assert_gives(format("cat %s | simctl replay -", files[i]), 0, "700 ticks");
        assert_gives(format("cat %s | simctl verify -", files[i]), 0, "700 ticks");
    }
    assert_verdict(simctl("compare a.gz a.dat"), "pass");
}

Test(reports, a_zip_of_several_gives_each_and_never_writes_a_path)
{
    record("one", 10);
    record("two", 20);
    shell("mkdir -p in/deep && cd in/deep && zip -q ../../both.zip ../../one ../../two && rm "
          "../../one ../../two");
    assert_gives("simctl replay both.zip", 3, "several");
    assert_gives("simctl replay 'both.zip#../../two'", 0, "20 ticks");
    assert_gives("simctl replay 'both.zip#three'", 3, "no file");
    assert_member(simctl("verify both.zip %s", sim()), "results.1.file", "both.zip#../../two");
    cr_assert_str_eq(shell("find . -type f").out, "./both.zip\n");
}

Test(reports, verify_passes_over_nothing_that_may_be_a_recording)
{
    record("good", 10);
    shell("mkdir in && echo log >log && zip -q logs.zip log && head -c -9 good >cut && zip -q "
          "inner.zip cut && "
          ": >EMPTY.SIMREC && zip -q in/outer.zip good inner.zip logs.zip EMPTY.SIMREC && gzip -c "
          "inner.zip >in/z.gz && "
          "echo 'version https://git-lfs.github.com/spec/v1' >in/lfs.jsonl && echo 00 "
          ">in/a.simrec.sha256 && "
          "simctl convert good -o - | sed '1s/\"simrec\":1,\\(.*\\)}$/\\1,\"simrec\":1}/' "
          ">in/sorted.jsonl");
    struct outcome outcome = simctl("verify in %s", sim());
    assert_member(outcome, "files_total", "6");
    assert_member(outcome, "failed", "4");
    assert_member(outcome, "skipped.0.what", "in/a.simrec.sha256");
    assert_verdict(simctl("verify good --junit in/outer.zip"), "usage");
}

Test(reports, a_broken_file_replays_as_far_as_it_goes)
{
    record("a", 3000);
    shell("head -c 60000 a >cut && (cat cut; head -c 70000 /dev/zero) >zeros && gzip -c a | head "
          "-c 40000 >cut.gz && "
          "cp a holed && dd if=/dev/zero of=holed bs=1 seek=55000 count=999 conv=notrunc && "
          "zip -q a.zip a && head -c 40000 a.zip >cut.zip && head -c 20 a.zip >stub.zip && zip -q "
          "-P secret locked.zip a && "
          "cp a b.simrec && zip -q -P secret named.zip b.simrec");
    assert_gives("simctl replay cut", 5, "cut short after tick 1200");
    assert_gives("simctl replay zeros", 5, "zeros after tick 1200");
    assert_gives("simctl replay cut.gz", 5, "before that match");
    assert_gives("simctl replay holed", 5, "ticks 1201 to 3000 are lost");
    assert_gives("simctl replay cut.zip", 5, "before that match");
    assert_gives("simctl replay stub.zip", 3, "cut short");
    assert_gives("simctl replay locked.zip", 3, "encrypted");
    assert_gives("simctl replay named.zip", 3, "encrypted");
}

Test(reports, a_zip_that_is_cut_short_gives_what_it_has_and_never_passes)
{
    /* Deflated and stored; with the sizes up front, and after the data as a stream has them. */
    static const char *const ways[] = {"zip -q whole log a b", "zip -q0 whole log a b",
                                       "zip -q - log a b | cat >whole.zip",
                                       "zip -q0 - log a b | cat >whole.zip"};
    record("a", 100);
    record("b", 3000);
    write_text("log", "started\n");
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        shell("rm -f whole.zip; %s; head -c -30 whole.zip >listless; head -c -9000 whole.zip >cut; "
              "head -c 70000 /dev/zero | cat cut - >zeros",
              ways[i]);
        assert_gives("simctl verify listless", 0, "2 files; 3100 ticks");
        assert_gives("simctl replay cut#a", 0, "100 ticks");
        assert_gives("simctl replay cut#b", 5, "before that match");
        assert_gives("simctl replay zeros#b", 5, "before that match");
        assert_gives("simctl verify cut", 5, "2 of 3 files failed");
    }
    /* All that is left of these replays, and the second has a whole zip's list at its end. */
    shell("head -c 70000 /dev/urandom >noise && zip -q lost a noise b && head -c 30000 lost.zip "
          ">lost && "
          "zip -q inner a && zip -q0 outer inner.zip noise b && head -c 30000 outer.zip >outer");
    assert_gives("simctl replay lost", 0, "100 ticks");
    assert_gives("simctl verify lost", 5, "later files in it are lost");
    assert_gives("simctl verify outer", 5, "later files in it are lost");
}

Test(reports, verify_takes_each_recording_of_an_archive_in_an_archive)
{
    record("a", 10);
    record("b", 800);
    shell(
        "zip -q two a b && gzip -k two.zip && zip -q outer two.zip.gz a && zip -q only two.zip && "
        "zip -q 3 only.zip && zip -q 4 3.zip");
    assert_gives("simctl verify two.zip.gz", 0, "2 files; 810 ticks");
    assert_gives("simctl verify 3.zip", 0, "2 files; 810 ticks");
    assert_gives("simctl verify 4.zip", 3, "limit");
    assert_gives("simctl replay only.zip#b", 0, "800 ticks");
    struct outcome outcome =
        simctl("verify outer.zip --sim %s", build_game("tests/zoo/blip.c", ""));
    assert_member(outcome, "files_total", "3");
    assert_member(outcome, "by_cause.0.files", "[\"outer.zip#two.zip.gz#b\"]");
    cr_assert_eq(shell("%s", member(outcome, "by_cause.0.example.reproduce")).status, 1);
}

Test(reports, an_archive_that_unpacks_to_far_too_much_is_refused_early)
{
    record("a", 10);
    /* Members in a row make one gzip file; this one would unpack to 16 GiB. */
    shell("head -c 16M /dev/zero | gzip >z && for i in $(seq 10); do cat z z >y; mv y z; done && "
          "gzip -c a | cat - z >bomb.gz; "
          "head -c 70M /dev/zero | cat a - >bomb.simrec && zip -qm bomb.zip bomb.simrec");
    assert_gives("ulimit -f 200000; simctl replay bomb.gz", 3, "limit");
    assert_gives("ulimit -f 1; simctl replay bomb.zip", 3, "limit");
    assert_gives("head -c -200 bomb.zip >cut.zip; ulimit -f 1; simctl replay cut.zip", 3, "limit");
}

Test(reports, a_nine_hour_match_needs_no_more_memory)
{
    assert_gives("simctl record --players 4 --ticks 1944000 -o long.simrec", 0, "9 h 00 min");
    assert_gives("simctl verify long.simrec", 0, "1944000 ticks");
}

Test(reports, report_bundles_recordings_with_their_verdicts)
{
    record("a.simrec", 800);
    shell("echo log >game.log && gzip -c a.simrec >b.gz");
    const char *faulty = build_game("tests/zoo/blip.c", "");
    assert_verdict(simctl("report a.simrec game.log b.gz --sim %s -o out.zip", faulty), "pass");
    cr_assert_eq(shell("unzip -q out.zip -d out").status, 0);
    cr_assert_str_eq(shell("ls out").out, "1-a.simrec\n2-game.log\n3-b.gz\nreport.json\n");
    cr_assert(same_files("out/1-a.simrec", "a.simrec"));
    const char *manifest = (const char *)read_file("out/report.json").data;
    assert_contains(manifest, "bases[2].shown_stock");
    assert_contains(manifest, "\"machine\"");
    assert_member(simctl("verify out.zip --sim %s", faulty), "failed", "2");
    shell("zip -q logs.zip game.log");
    assert_member(simctl("report out.zip logs.zip --sim %s -o again.zip", faulty), "results.1.file",
                  "1-out.zip#3-b.gz");
    assert_verdict(simctl("report a.simrec -o a.simrec"), "usage");
    assert_verdict(simctl("report game.log -o none.zip"), "unusable");
    assert_verdict(simctl("report a.simrec missing -o none.zip"), "unusable");
    cr_assert_neq(shell("test -e none.zip").status, 0);
}
