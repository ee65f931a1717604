/* `simctl netsim` on games and matches that it cannot play, or can play only in part. */
#include "net/games.h"

SUITE(netsim_limits);

/* A flat game with these members in its state and its input, and this in its tick. */
static const char *flat_game(const char *name, const char *state, const char *input,
                             const char *tick)
{
    write_text("game.c",
               format("#include <simctl/sim.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
                      "struct game { %s; };\nstruct pad { %s; };\n"
                      "static void tick(const simctl_match *match, void *state,\n"
                      "                 const simctl_input *inputs)\n"
                      "{ struct game *game = state; game->n++; %s; }\n"
                      "const simctl_sim_def *simctl_sim(void)\n"
                      "{ static const simctl_sim_def def = {.abi = SIMCTL_ABI, .name = \"flat\",\n"
                      "    .max_players = 3, .tick = tick, .state_size = sizeof(struct game),\n"
                      "    .state_type = \"struct game\", .input_size = sizeof(struct pad),\n"
                      "    .input_type = \"struct pad\"};\n"
                      "  return &def; }\n",
                      state, input, tick));
    struct outcome built =
        shell("gcc -g -fno-eliminate-unused-debug-types -shared -fPIC -I'%s' game.c -o %s.so",
              in_repo("harness/include"), name);
    cr_assert_eq(built.status, 0, "%s", built.err);
    return format("--sim ./%s.so", name);
}

Test(netsim_limits, a_pointer_to_the_heap_keeps_a_state_from_travelling)
{
    const char *call = format("netsim --ticks 40 --latency 30 %s",
                              flat_game("a", "int n; void *cache", "char a",
                                        "if (game->n == 9) game->cache = malloc(1)"));
    passed(simctl("%s", call));
    assert_unusable(simctl("%s --protocol snapshot", call), "cache points outside it");
    assert_unusable(simctl("%s --join 2@20", call), "cache points outside it");
}

Test(netsim_limits, builds_with_other_layouts_share_inputs_but_no_states)
{
    const char *call = format("netsim --ticks 40 %s", flat_game("a", "int n, m", "char a, b", ""));
    const char *moved = flat_game("b", "int m, n", "char a, b", "");
    passed(simctl("%s %s", call, moved));
    assert_unusable(simctl("%s %s --protocol snapshot", call, moved), "lay it out differently");
    assert_unusable(simctl("%s %s", call, flat_game("c", "int n, m", "char b, a", "")),
                    "lays its input out differently");
}

Test(netsim_limits, a_desync_that_does_not_come_again_is_still_the_verdict)
{
    const char *game =
        flat_game("a", "int n", "char a", "if (game->n == 9 && unlink(\"once\") == 0) game->n++");
    write_text("once", "");
    struct outcome match = simctl("netsim %s --ticks 40 --protocol lockstep", game);
    assert_verdict(match, "diverged");
    assert_member(match, "tick", "9");
    assert_contains(member(match, "notes"), "differs from run to run");
}

Test(netsim_limits, tracking_says_when_it_has_too_many_fields_or_no_names)
{
    const char *call = "netsim --ticks 9 --protocol snapshot";
    struct outcome crowd =
        passed(simctl("%s %s", call, flat_game("a", "int n; short x[65537]", "char a", "")));
    assert_contains(member(crowd, "notes"), "the first 65536 fields only");
    shell("strip -g a.so");
    assert_ended(simctl("%s --sim ./a.so --track n", call), "usage", "--track needs names");
}

Test(netsim_limits, a_plan_that_is_too_long_or_cannot_be_is_refused)
{
    static const char *const calls[][2] = {
        {"--join 1@5 --join 1@9", "it is there already"},
        {"--leave 1@5 --vanish 1@9", "it is not there"},
        {"--players 40", "2 to 8 players"},
        {"--ticks 20000000 --matches 2", "at most 20000000 ticks"},
        {"$(seq -f '--leave 1@%g' 33)", "at most 32 joins and leaves"},
        {"$(seq -f '--outage %g+1' 129)", "at most 128 changes"}};
    const char *call = format("netsim --sim %s", relay(""));
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        assert_ended(simctl("%s %s", call, calls[i][0]), "usage", calls[i][1]);
    shell("echo \"{\\\"changes\\\": [$(seq -f '{\"latency_ms\": %%g},' 129)]}\" >long.json");
    assert_ended(simctl("%s --network long.json", call), "unusable", "at most 128 changes");
}

Test(netsim_limits, a_round_trip_past_the_timeout_says_what_would_help)
{
    const char *call = format("netsim --sim %s --ticks 30 --latency 3000", relay(""));
    assert_unusable(simctl("%s", call), "a longer --peer-timeout");
    passed(simctl("%s --peer-timeout 20", call));
}
