/* belt under simctl's commands. Most play a small battle, which has all the parts of the full one.
 */
#include "support/support.h"

SUITE(belt);

#define SMALL "--param asteroids=300 --param ships=18 --param shots=400"

static const char *build_belt(const char *flags)
{
    return build_game("tests/games/belt_whole.c", format("-O1 %s", flags));
}

Test(belt, its_goldens_and_scenarios_hold)
{
    struct outcome outcome = simctl("verify '%s'/belt-*.simrec '%s'/belt-*.json",
                                    in_repo("replays"), in_repo("scenarios"));
    assert_verdict(outcome, "pass");
    cr_assert_eq(cJSON_GetArraySize(cJSON_GetObjectItem(outcome.json, "results")), 4);
}

Test(belt, check_finds_nothing)
{
    struct outcome outcome = simctl("check --sim belt --ticks %d %s --param threads=3",
                                    (int)soak_count(70, 600), soak_count(1, 0) ? SMALL : "");
    assert_verdict(outcome, "pass");
    assert_contains(member(outcome, "passes"), "threads-jittered");
    assert_contains(member(outcome, "passes"), "late-join");
    assert_member(outcome, "notes", "[]");
    assert_member(outcome, "leaks", "[]");
}

Test(belt, check_names_a_merge_in_arrival_order_a_race)
{
    const char *racy = build_belt("-DBELT_MERGE_ON_ARRIVAL");
    struct outcome outcome = simctl("check --sim %s --ticks 40 " SMALL, racy);
    assert_verdict(outcome, "findings");
    assert_member(outcome, "findings.0.kind", "race");
    assert_member(outcome, "findings.1", "(none)");
    assert_verdict(simctl("check --sim %s --ticks 10 --param threads=1 " SMALL, racy), "pass");
}

Test(belt, thread_sanitizer_is_quiet_and_no_tick_allocates)
{
    const char *module = build_belt("-fsanitize=thread");
    struct outcome built =
        shell("gcc -g -fsanitize=thread -I'%s' '%s' -o host", in_repo("harness/include"),
              in_repo("tests/games/threaded_host.c"));
    cr_assert_eq(built.status, 0, "%s", built.err);
    /* Older sanitizers cannot map their memory where addresses are very random. */
    const char *host =
        format("%s ./host %s", shell("setarch -R true").status ? "" : "setarch -R", module);
    static const char *const params[] = {
        "{\"asteroids\": 300, \"ships\": 20, \"shots\": 600, \"threads\": 4}",
        "{\"asteroids\": 300, \"ships\": 20, \"shots\": 600, \"load_delay_us\": 20000}", "{}"};
    for (size_t i = 0; i < 3; i++) {
        struct outcome run =
            shell("%s '%s' %d", host, params[i], (int)soak_count(i < 2 ? 160 : 12, 1000));
        cr_assert_str_empty(run.err, "%s", run.err);
        cr_assert_str_eq(run.out, "some at the start, 0 in ticks\n");
    }
    assert_contains(shell("%s '%s' 3 meddle", host, params[0]).err, "data race");
}

Test(belt, netsim_passes_under_each_protocol)
{
    static const char *const protocols[] = {"lockstep", "rollback", "snapshot"};
    for (size_t i = 0; i < 3; i++) {
        struct outcome outcome =
            simctl("netsim --sim belt --protocol %s --players 3 --latency 40 --loss 3 --join 2@20 "
                   "--leave 1@130 --ticks %d %s",
                   protocols[i], (int)soak_count(160, 900), soak_count(1, 0) ? SMALL : "");
        assert_verdict(outcome, "pass");
    }
}

Test(belt, the_viewer_shows_a_seat_and_the_whole_belt)
{
    const char *golden = in_repo("replays/belt-battle.simrec");
    assert_verdict(
        simctl("view '%s' --tick 20 --bare --size 480x320 --seat 0 --screenshot a.png", golden),
        "pass");
    assert_verdict(
        simctl("view '%s' --tick 20 --bare --size 480x320 --seat none --screenshot b.png", golden),
        "pass");
    cr_assert(!same_files("a.png", "b.png"));
    /* A picture with nothing in it would pack into a few hundred bytes. */
    cr_assert(read_file("a.png").size > 20000 && read_file("b.png").size > 20000);
}

static struct outcome record_scene(const char *scene)
{
    write_text("scene.json", scene);
    return simctl("record --sim belt --content scene.json --ticks 2 -o a.simrec");
}

Test(belt, a_scene_may_be_typed_in_many_ways)
{
    struct outcome plain =
        record_scene("{\"asteroids\":50,\"shots\":0,\"belt\":{\"largest\":12.5}}");
    assert_verdict(plain, "pass");
    assert_member(
        record_scene("\xef\xbb\xbf// mine\r\n{\"belt\": {\"largest\": 125e-1,}, /* few */\r\n"
                     "\"name\": \"\\u00e9\\ud83d\\ude80\\\"\", \"sho\\u0074s\": 0.0, # none\r\n"
                     "\"asteroids\": 5E+1,}\r\n"),
        "hash", member(plain, "hash"));
    cr_assert_str_neq(member(record_scene("{\"asteroids\":50,\"shots\":0}"), "hash"),
                      member(plain, "hash"));
}

Test(belt, a_bad_scene_or_param_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"[]", "expected a JSON object"},
        {"{\n\n\"rocks\": 1}", "line 3: there is no \"rocks\"; the keys here are name, asteroids"},
        {"{\"ships\": 65}", "\"ships\" must be a whole number from 1 to 64"},
        {"{\"ships\": 2.5}", "\"ships\" must be a whole number"},
        {"{\"ships\": 1e999}", "\"ships\" must be a whole number"},
        {"{\"ships\": 2, \"ships\": 2}", "given twice"},
        {"{\"ships\": 2", "expected , or }"},
        {"{} {}", "more after"},
        {"{\"name\": \"\\u001b[2J\"}", "no control characters"},
        {"{\"name\": \"a name that is far too long to be shown\"}", "up to 31 bytes"},
        {"{\"planet\": {\"color\": \"red\"}}", "must be a colour"},
        {"{\"fleets\": []}", "a list of 1 to 6"},
        {"{\"fleets\": [{\"color\": \"#FF0000\"}]}", "needs a \"base\""},
        {"{\"hulls\": [{\"radius\": 9}]}", "\"health\" is missing"},
        {"{\"placed\": [{\"place\": [1]}]}", "must be [x, y]"},
        {"{\"belt\": {\"inner\": 900}}", "at least 200 more"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome outcome = record_scene(cases[i][0]);
        assert_verdict(outcome, "unusable");
        assert_contains(member(outcome, "message"), cases[i][1]);
    }
    assert_contains(member(simctl("record --sim belt --param threads=0 -o a.simrec"), "message"),
                    "\"threads\" must be a whole number from 1 to 16");
    assert_contains(
        member(simctl("record --sim belt --players 3 --param ships=2 -o a.simrec"), "message"),
        "as many \"ships\" as players");
}
