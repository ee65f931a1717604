/* An unordered group hashes by what it holds, whichever way its members are sorted. */
#include "support/support.h"

SUITE(unordered);

/* The hashes are those that comparing the members one with another gives. */
Test(unordered, a_large_map_by_id_has_the_defined_hash)
{
    static const char *const cases[][2] = {{"i", "f9e881a50dc07886"},
                                           {"(i-150)*0x10203040506", "421cf159d8afbfc9"},
                                           {"i/2", "15cc50b69c2df06a"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *game = build_game(
            "tests/games/crowd.c", format("-DCOUNT=300 -DUNORDERED '-DID(i)=(%s)'", cases[i][0]));
        assert_member(simctl("record --sim %s --ticks 3 -o a.simrec", game), "hash", cases[i][1]);
    }
}

Test(unordered, random_trees_hash_the_same_in_any_order)
{
    const char *source = "tests/games/thicket.c";
    struct outcome made =
        simctl("record --sim %s --ticks 20 -o a.simrec --lean", build_game(source, ""));
    assert_verdict(made, "pass");
    simctl("convert a.simrec -o a.jsonl");
    /* Of all 21 hashes, as comparing the members one with another gives them. */
    cr_assert_str_eq(shell("grep -o '\"hash\": *\"[0-9a-f]*' a.jsonl | cksum").out,
                     "1381948072 525\n");
    assert_verdict(simctl("replay a.jsonl --sim %s", build_game(source, "-DTURN=5")), "pass");
    assert_verdict(simctl("replay a.jsonl --sim %s", build_game(source, "-DNUDGE")), "diverged");
}
