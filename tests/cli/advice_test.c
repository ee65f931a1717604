/* Every failure names a command that gets further. */
#include "support/support.h"

SUITE(advice);

static void assert_next(const char *call, const char *verdict, const char *next)
{
    struct outcome seen = simctl("%s", call);
    assert_verdict(seen, verdict);
    assert_member(seen, "next", next);
}

/* And the command that it names passes. */
static void assert_way_out(const char *call, const char *verdict, const char *next)
{
    assert_next(call, verdict, next);
    cr_assert_eq(shell("%s", next).status, 0, "%s", next);
}

Test(advice, a_file_that_cannot_be_used)
{
    assert_member(simctl("record --sim derelict --ticks 5 -o a.simrec"), "next", "(none)");
    write_text("a b.json", "{\"sim\": \"derelict\", \"ticks\": 5}");
    write_text("junk", "junk");
    assert_way_out("replay no/such/file", "unusable", "ls .");
    assert_way_out("replay a.simrec --sim gone.so", "unusable", "ls .");
    assert_way_out("replay junk", "unusable", "simctl replay --help");
    assert_way_out("replay a.simrec --sim belt", "unusable", "simctl info a.simrec");
    assert_way_out("replay 'a b.json'", "unusable", "simctl record 'a b.json' -o scenario.simrec");
    assert_way_out("record a.simrec -o b.simrec", "unusable",
                   "simctl record --from a.simrec -o b.simrec");
    assert_way_out("convert a.simrec -o x/y/a.jsonl", "error", "mkdir -p x/y");
    assert_next("replay a.simrec --sim ./junk", "unusable", "simctl doctor --sim ./junk");
}

Test(advice, a_file_that_is_cut_short)
{
    shell("simctl record --sim derelict --ticks 20 -o a.simrec && "
          "simctl convert a.simrec -o - | head -n 12 >cut.jsonl");
    assert_next("replay cut.jsonl", "truncated", "simctl record --from cut.jsonl -o whole.simrec");
    assert_next("verify cut.jsonl a.simrec", "truncated", "simctl replay cut.jsonl");
    shell("simctl record --from cut.jsonl -o whole.simrec");
    assert_verdict(simctl("replay whole.simrec"), "pass");
}

Test(advice, the_help_of_sim_names_every_kind_of_game)
{
    static const char *const commands[] = {"replay", "compare", "fuzz"};
    static const char *const kinds[] = {"simctl.json", ".so", "executable", ".lua", "libretro:"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        const char *help = shell("simctl %s --help | grep -A2 '^  --sim'", commands[i]).out;
        for (size_t j = 0; j < sizeof kinds / sizeof *kinds; j++) assert_contains(help, kinds[j]);
    }
}
