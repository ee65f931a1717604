/* Each command on a Lua game. The template is the game, unless a test needs a fault. */
#include <stdlib.h>

#include "lua/common.h"
#include "viewer/desk.h"
#include "viewer/pictures.h"

SUITE(lua_commands);
TestSuite(lua_window, .init = desk_enter, .fini = desk_leave, .timeout = 1800);

/* Also records a.simrec, and makes b.lua, in which a coin is worth two. */
static void start_project(void)
{
    assert_verdict(simctl("new . --template lua"), "pass");
    assert_verdict(simctl("record scenarios/match.json --ticks 100 -o a.simrec"), "pass");
    shell("sed 's/player.score + 1/player.score + 2/' game.lua >b.lua");
}

Test(lua_commands, a_change_is_followed_to_its_field_and_its_line)
{
    start_project();
    assert_verdict(simctl("replay a.simrec"), "pass");
    struct outcome replayed = simctl("replay a.simrec --sim b.lua");
    assert_member(replayed, "fields.0.path", "players[2].score");
    assert_member(replayed, "fields.0.values", "[1,2]");
    const char *line = marked_line("templates/lua/game.lua", "player.score + 1");
    for (const char *const *first = (const char *[]){"", "--sim game.lua", NULL}; *first; first++) {
        struct outcome found = simctl("bisect a.simrec %s --sim b.lua", *first);
        assert_member(found, "tick", member(replayed, "tick"));
        assert_contains(member(found, "message"), format("b.lua:%s in tick", line));
        cr_assert_null(strstr(found.out, "--gdb"), "%s", found.out);
    }
    assert_contains(member(simctl("bisect a.simrec --sim b.lua --gdb"), "notes"),
                    "gdb cannot stop");
}

Test(lua_commands, bisect_names_stores_in_helpers_closures_and_ffi_structs)
{
    static const char *const cases[][2] = {{"hp", "function nudges.hp"},
                                           {"class", "function nudges.class"},
                                           {"odd_key", "function nudges.odd_key"},
                                           {"upvalue", "count = count + 1"},
                                           {"tail", "function nudges.tail"}};
    shell("cp -r %s/. .", in_repo("tests/lua/games"));
    assert_verdict(simctl("record --sim menagerie.lua --ticks 6 -o a.simrec"), "pass");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        shell("sed '1s/^/NUDGE = \"%s\" /' menagerie.lua >b.lua", cases[i][0]);
        assert_contains(
            member(simctl("bisect a.simrec --sim menagerie.lua --sim b.lua"), "message"),
            format("at b.lua:%s", line_in("menagerie", cases[i][1])));
    }
}

Test(lua_commands, bisect_finds_the_commit_that_changed_a_required_file)
{
    start_project();
    struct outcome made = shell(
        "commit() { git add -A && git -c user.name=t -c user.email=t@t.test commit -qm \"$1\"; }\n"
        "git init -q && commit good && echo '-- a remark' >>dice.lua && commit harmless &&\n"
        "sed -i s/48271/16807/ dice.lua && commit culprit && echo >>README.md && commit last");
    cr_assert_eq(made.status, 0, "%s", made.err);
    struct outcome found =
        simctl("bisect a.simrec --good HEAD~3 --bad HEAD --build true --sim game.lua");
    assert_verdict(found, "diverged");
    assert_contains(shell("git rev-parse HEAD~1").out, member(found, "commit"));
}

Test(lua_commands, required_and_read_files_are_content)
{
    static const char *const files[] = {"early.lua", "sub/lazy.lua", "sub/picked.lua", "level.txt"};
    shell("mkdir -p game/sub && cd game && for f in early sub/lazy sub/picked unused; do "
          "echo 'return 1' >$f.lua; done && echo 5 >level.txt");
    write_text("game/main.lua",
               "local early, level = require 'early', io.open('level.txt'):read('*n')\n"
               "return {init = function() return {n = require('sub.' .. 'picked')} end,\n"
               "  tick = function(s) s.n = s.n + early + level + require 'sub.lazy' end}\n");
    assert_verdict(simctl("record --sim game/main.lua --ticks 3 -o a.simrec"), "pass");
    shell("mv game moved && echo 'return 2' >moved/unused.lua && echo 'return 3' >early.lua && "
          "echo '-- a remark' >>moved/main.lua");
    assert_verdict(simctl("replay a.simrec --sim moved/main.lua"), "pass");
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        shell("rm -rf copy && cp -r moved copy && echo >>copy/%s", files[i]);
        struct outcome refused = simctl("replay a.simrec --sim copy/main.lua");
        assert_verdict(refused, "unusable");
        assert_contains(member(refused, "message"), format(": %s has changed;", files[i]));
    }
    assert_verdict(simctl("record --from a.simrec --sim copy/main.lua -o b.simrec"), "pass");
    assert_verdict(simctl("verify b.simrec --sim copy/main.lua"), "pass");
}

Test(lua_commands, fuzz_and_shrink_know_the_declared_input)
{
    struct outcome fuzzed =
        simctl("fuzz %s --seed 1 --ticks 3000 --jobs 1 -o found", lua_sim("lock"));
    assert_verdict(fuzzed, "findings");
    assert_contains(fuzzed.out, "shot through the door");
    write_text(
        "long.json",
        "{\"ticks\": 40, \"players\": 1, \"inputs\": [\n"
        " {\"player\": 0, \"from\": 1, \"to\": 19, \"set\": {\"power\": 9, \"fire\": true}},\n"
        " {\"player\": 0, \"from\": 20, \"to\": 40, \"set\": {\"door\": \"open\", \"fire\": "
        "true}}]}");
    assert_member(simctl("record long.json %s -o long.simrec", lua_sim("lock")), "tick", "21");
    assert_verdict(simctl("shrink long.simrec %s -o short.simrec", lua_sim("lock")), "pass");
    assert_member(simctl("replay short.simrec %s", lua_sim("lock")), "tick", "2");
    struct outcome broken =
        simctl("record long.json %s --param most_shots=3 -o a.simrec", lua_sim("lock"));
    assert_verdict(broken, "invariant");
    assert_member(broken, "tick", "4");
}

Test(lua_commands, peers_agree_unless_the_game_has_a_trap)
{
    static const char link[] = "--ticks 60 --latency 50 --loss 5 --seed 1";
    for (const char *const *protocol = (const char *[]){"rollback", "lockstep", "snapshot", NULL};
         *protocol; protocol++)
        assert_verdict(simctl("netsim %s --protocol %s %s", lua_sim("menagerie"), *protocol, link),
                       "pass");
    start_project();
    shell(
        "sed -i 's/coin.x = dice.roll(state.dice, FIELD)/coin.x = math.random(FIELD)/; "
        "s/^local FIELD, REACH, COINS = 1000, 30/local FIELD, REACH, COINS = 1000, 300/' game.lua");
    assert_verdict(simctl("netsim --sim game.lua --protocol rollback %s", link), "diverged");
    assert_contains(findings_of(simctl("check --sim game.lua --ticks 5 --only answers")),
                    "impure-call math.random 0");
}

Test(lua_commands, doctor_lists_it_and_what_does_not_apply_says_so)
{
    start_project();
    struct outcome doctor = simctl("doctor --sim game.lua --ticks 5");
    assert_verdict(doctor, "pass");
    assert_contains(doctor.out, "move_x");
    assert_contains(doctor.out, "dice.value");
    assert_verdict(simctl("profile a.simrec"), "pass");
    assert_contains(member(simctl("compare a.simrec --matrix"), "message"),
                    "cannot take a Lua game");
    assert_contains(member(simctl("layout --sim game.lua"), "message"), "needs no field table");
}

Test(lua_commands, the_example_s_systems_share_their_tables)
{
    struct outcome made =
        shell("cp -r %s example && rm -rf example/build && env -u CFLAGS make -C example 2>&1",
              in_repo("examples/lua"));
    cr_assert_eq(made.status, 0, "%s", made.out);
    const char *sim = "--sim example/game.lua";
    assert_verdict(simctl("record %s --players 2 --ticks 200 -o a.simrec", sim), "pass");
    cr_assert_str_neq(member(simctl("dump a.simrec %s", sim), "state.last_wreck"), "(none)");
    assert_findings(simctl("check a.simrec %s --ticks %d", sim, (int)soak_count(20, 200)), "");

    /* What C keeps to itself is found as in any other game. */
    shell("sed -i 's/^    struct body \\*bodies = .*/&static int calls; bodies[0].x += calls++;/' "
          "example/physics.c && env -u CFLAGS make -B -C example");
    struct outcome found = simctl("check a.simrec %s --ticks 5 --only rollback-1", sim);
    assert_findings(found, "hidden-state calls 1");
    assert_contains(member(found, "findings.0.file"), "physics.c");
}

Test(lua_window, each_call_of_the_canvas_paints)
{
    static const uint32_t wanted[][3] = {
        {20, 20, 0xff0002},  {60, 20, 0x00ff00},   {100, 20, 0x00ffff},
        {130, 10, 0xff00ff}, {20, 60, 0xffff00},   {20, 100, 0x112233},
        {60, 100, 0x445566}, {190, 130, 0x200040}, {150, 150, 0x000040}};
    assert_verdict(simctl("record %s --ticks 3 -o a.simrec", lua_sim("painter")), "pass");
    assert_member(simctl("dump a.simrec %s", lua_sim("painter")), "state.said", "hello");
    assert_verdict(simctl("view a.simrec %s --tick 2 --bare --size 200x200 --screenshot out.png",
                          lua_sim("painter")),
                   "pass");
    struct image image = read_png("out.png");
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
        cr_expect_eq(color_at(image, wanted[i][0], wanted[i][1]), wanted[i][2], "%u, %u is %06x",
                     wanted[i][0], wanted[i][1], color_at(image, wanted[i][0], wanted[i][1]));
    cr_assert_gt(color_at(image, 100, 100) >> 16, 0xc0);
    cr_assert_gt(count_color(image, 0xffffff, 0, 160, 120, 200), 20);
}

Test(lua_window, keys_are_bound_by_the_declared_names)
{
    start_project();
    struct program play = program_start("play --sim game.lua -o b.simrec --size 320x240 --scale 1");
    program_do(play, "keydown d");
    await_ticks(play, 12);
    program_do(play, "keyup d key Escape");
    assert_verdict(program_finish(play), "pass");
    struct outcome dump = simctl("dump b.simrec");
    cr_assert_gt(strtod(member(dump, "state.players.1.x"), NULL), 80);
    assert_member(dump, "state.players.1.y", "500");
}
