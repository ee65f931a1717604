/* What the adapter sees of a state, and what it brings back. */
#include "lua/common.h"

SUITE(lua_state);

/* A copy of the menagerie that makes one nudge, so that it is a second build of the same game. */
static const char *nudged(const char *nudge)
{
    shell("cp -r %s . && { printf 'NUDGE = \"%s\" '; cat %s; } > %s.lua",
          in_repo("tests/lua/games/parts"), nudge, in_repo("tests/lua/games/menagerie.lua"), nudge);
    return format("--sim %s.lua", nudge);
}

Test(lua_state, the_least_change_to_anything_is_seen_and_named)
{
    static const struct {
        const char *nudge, *path;
    } cases[] = {{"hp", "units[3].hp"},
                 {"zero", "zero"},
                 {"behind_ignored", "pet.owner.of.hp"},
                 {"class", "units[2].(metatable)"},
                 {"behaviour", "units[2].act"},
                 {"constant", "units[1].kind.colour"},
                 {"mode", "mode.(name)"},
                 {"weak", "cache.held"},
                 {"sharing", "grid[2]"},
                 {"reference", "text"},
                 {"empty", "empty"},
                 {"cell", "grid[2][1]"},
                 {"word", "words[2]"},
                 {"odd_key", "odd.[\"a.b\"]"},
                 {"object_key", "chosen.(keys)[1].key"},
                 {"member", "crowd.(keys)["},
                 {"chain", "(deep)["},
                 {"upvalue", "bump.count.value"},
                 {"bits", "links[1].tilt"},
                 {"pointer", "links[1].next"},
                 {"tail", "tail.values[2]"},
                 {"big", "big"}};
    assert_verdict(simctl("record %s --ticks 6 -o a.simrec", nudged("none")), "pass");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome seen = simctl("compare a.simrec --sim none.lua %s", nudged(cases[i].nudge));
        assert_member(seen, "tick", "5");
        assert_contains(member(seen, "fields.0.path"), cases[i].path);
    }
    assert_member(simctl("compare a.simrec --sim none.lua %s", nudged("truth")), "tick", "5");
    assert_verdict(simctl("compare a.simrec --sim none.lua %s", nudged("nan")), "pass");
    assert_verdict(simctl("compare a.simrec --sim none.lua %s", nudged("ignored")), "pass");
}

/* Each process has its own addresses, and its own order of `next`. */
Test(lua_state, no_hash_depends_on_the_process_or_on_how_tables_are_read)
{
    assert_verdict(simctl("record %s --ticks 8 -o a.simrec", lua_sim("menagerie")), "pass");
    for (uint64_t run = 0; run < soak_count(10, 300); run++) {
        struct outcome again = shell("%s simctl replay a.simrec %s",
                                     run % 2 ? "SIMCTL_LUA_API_ONLY=1" : "", lua_sim("menagerie"));
        cr_assert_eq(again.status, 0, "%s", again.out);
    }
}

Test(lua_state, everything_survives_rollbacks_and_late_joins)
{
    assert_findings(simctl("check %s --ticks %d", lua_sim("menagerie"), (int)soak_count(16, 600)),
                    "");
}

Test(lua_state, a_dump_has_lua_s_own_indices)
{
    assert_verdict(simctl("record %s --ticks 2 -o a.simrec", lua_sim("menagerie")), "pass");
    struct outcome dump = simctl("dump a.simrec %s --tick 1", lua_sim("menagerie"));
    assert_member(dump, "state.units.3.hp", "30");
    assert_member(dump, "state.units.3.target", "-> units[1]");
    assert_member(dump, "state.grid", "{\"1\":{\"1\":1,\"2\":2},\"2\":{\"1\":3,\"2\":4}}");
    assert_member(dump, "state.words.2", "b");
    assert_member(dump, "state.by_name", "{\"unit1\":1}");
    assert_member(dump, "state.links.1.large", "3");
    assert_member(dump, "state.fx", "(none)");
}

/* Two runs put the like members of sets at other addresses, which must never show. */
static void assert_described_alike(const char *kind, int members, uint64_t ticks)
{
    struct outcome first =
        shell("TURN=1 simctl record %s --param kind=%s --param count=%d --ticks %d -o a.simrec",
              lua_sim("tangles"), kind, members, (int)ticks);
    cr_assert_eq(first.status, 0, "%s: %s", kind, first.out);
    struct outcome again = shell("TURN=2 simctl replay a.simrec %s", lua_sim("tangles"));
    cr_assert_eq(again.status, 0, "%s: %s", kind, again.out);
}

Test(lua_state, sets_of_tables_are_described_alike_however_they_were_built)
{
    assert_described_alike("sparse", 14, soak_count(2000, 200000));
    assert_described_alike("interlocked", 6, soak_count(500, 100000));
    assert_described_alike("interlocked", 200, soak_count(2, 100));
    assert_described_alike("regular", 8, soak_count(300, 100000));
    assert_described_alike("boards", 34, soak_count(12, 1000));
    assert_described_alike("nested", 8, 20);
    assert_described_alike("pointers", 7, soak_count(100, 10000));
    assert_described_alike("types", 6, 20);
    assert_described_alike("untagged", 6, 3);
}

Test(lua_state, sets_with_many_symmetries_are_described_too)
{
    assert_described_alike("allies", 12, 3);
    assert_described_alike("ring", 3000, 1);
    assert_described_alike("couples", 3000, 1);
    /* The search passes its limit here. */
    assert_described_alike("allies", 80, 1);
}

Test(lua_state, an_ignored_field_of_a_list_may_come_and_go)
{
    static const char game[] = "return {name = 'list', ignore = 'units.picked',\n"
                               "  init = function() return {units = {{hp = 1}, 2}} end,\n"
                               "  tick = function(state) state.units.%s end}\n";
    write_text("a.lua", format(game, "picked = nil"));
    write_text("b.lua", format(game, "picked = 1"));
    write_text("c.lua", format(game, "packed = 1"));
    assert_verdict(simctl("record --sim a.lua --ticks 2 -o a.simrec"), "pass");
    assert_verdict(simctl("replay a.simrec --sim b.lua"), "pass");
    assert_verdict(simctl("compare a.simrec --sim a.lua --sim c.lua"), "diverged");
}

Test(lua_state, keys_that_are_data_use_up_no_paths)
{
    write_text("map.lua",
               "return {init = function() return {n = 0} end, tick = function(state)\n"
               "  state.map = {}\n"
               "  for i = 1, 50 do state.n = state.n + 1; state.map['id' .. state.n] = i end\n"
               "end}\n");
    assert_verdict(simctl("record --sim map.lua --ticks 1400 --lean -o a.simrec"), "pass");
}

Test(lua_state, the_state_may_be_an_ffi_struct_or_a_table_of_the_world)
{
    write_text("struct.lua",
               "local State = require'ffi'.typeof 'struct { int ticks; float x[3]; }'\n"
               "return {init = function() return State() end, tick = function(s)\n"
               "  s.ticks, s.x[2] = s.ticks + 1, s.x[2] + 0.5 end}\n");
    write_text("outer.lua", "local world = {ticks = 0}\n"
                            "return {init = function() return world end,\n"
                            "  tick = function() world.ticks = world.ticks + 1 end}\n");
    write_text("alias.lua", "local world\n"
                            "return {init = function() world = {ticks = 0}; return world end,\n"
                            "  tick = function() world.ticks = world.ticks + 1 end}\n");
    for (const char *const *name = (const char *[]){"struct", "outer", "alias", NULL}; *name;
         name++) {
        assert_verdict(simctl("record --sim %s.lua --ticks 9 -o a.simrec", *name), "pass");
        assert_member(simctl("dump a.simrec --sim %s.lua --tick 4", *name), "state.ticks", "4");
        assert_findings(simctl("check a.simrec --sim %s.lua --only rollback", *name), "");
    }
}

Test(lua_state, a_game_may_save_for_itself_what_the_adapter_cannot)
{
    static const char game[] =
        "local function count(from) return coroutine.wrap(function()\n"
        "  for n = from + 1, math.huge do coroutine.yield(n) end end) end\n"
        "return {init = function() return {n = 0, script = count(0)} end,\n"
        "  tick = function(state) state.n = state.script() end,\n"
        "  save = function(state) return state.n end,\n"
        "  load = function(state, n) return {n = n, script = count(%s)} end}\n";
    write_text("whole.lua", format(game, "n"));
    write_text("lossy.lua", format(game, "0"));
    assert_findings(simctl("check --sim whole.lua --ticks 9 --only rollback"), "");
    assert_findings(simctl("check --sim lossy.lua --ticks 9 --only rollback-1"),
                    "incomplete-snapshot saved 2");
}

Test(lua_state, each_type_of_input_carries_its_extremes_from_the_bot_to_the_tick)
{
    write_text("types.lua",
               "local given = {uint8 = 255, uint16 = 65535, uint32 = 2^32 - 1, int8 = -128,\n"
               "  int16 = -32768, int32 = -2^31, float = 0.25, double = 0.1, bool = true}\n"
               "local input = {}\n"
               "for name in pairs(given) do input['a_' .. name] = name end\n"
               "return {input = input, init = function() return {seen = 0} end,\n"
               "  bot = function() local pad = {}\n"
               "    for name, value in pairs(given) do pad['a_' .. name] = value end\n"
               "    return pad end,\n"
               "  tick = function(state, inputs) for name, value in pairs(given) do\n"
               "    assert(inputs[1]['a_' .. name] == value, name)\n"
               "    state.seen = state.seen + 1 end end}\n");
    assert_verdict(simctl("record --sim types.lua --ticks 2 -o a.simrec"), "pass");
    assert_member(simctl("dump a.simrec --sim types.lua"), "state.seen", "18");
}
