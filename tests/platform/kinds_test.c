/* Other games with the zoo's kinds of fault, and some whose fault is of none. */
#include "support/matrix.h"

MATRIX_SUITE(platform_kinds);

static struct outcome run_game(const char *targets, const char *recording_flags)
{
    record_source("game.c", recording_flags);
    return run_matrix(targets, "game.c", "");
}

Test(platform_kinds, long_in_a_field_and_in_a_helper)
{
    write_game("long score;", "", "game->score += 20000000;");
    struct outcome outcome = run_game("windows", "");
    assert_cause(outcome, "windows", "108", "long-width");
    assert_member(outcome, "fields.0.values", "[2160000000,-2134967296]");

    write_game("uint32_t cell;",
               "static unsigned long hash(uint32_t n)\n"
               "{ unsigned long sum = 5381; while (n--) sum = sum * 33 + 97; return sum; }",
               "uint32_t cell = hash(game->tick / 10) % 1009;\ngame->cell = cell;");
    assert_cause(run_game("i686", ""), "i686", "40", "long-width");
}

Test(platform_kinds, two_causes_in_one_tick_are_both_named)
{
    write_game("int32_t height; float x;", "",
               "if (game->tick < 200) return;\ngame->height += (char)game->tick;\n"
               "game->x = (float)game->tick * 0.1f - 20;");
    struct outcome outcome = run_game("arm64", "");
    assert_member(outcome, "tick", "200");
    assert_member(outcome, "causes", "[\"fma\",\"char-sign\"]");
}

Test(platform_kinds, the_recording_may_come_from_the_odd_side)
{
    const char *source = in_repo("tests/zoo/char_sign.c");
    record_source(source, "-funsigned-char");
    assert_cause(run_matrix("gcc-O2,arm64", source, ""), "gcc-O2", "128", "char-sign");
}

Test(platform_kinds, a_cast_that_only_x87_does_otherwise_is_still_a_cast)
{
    write_game("float depth; int16_t row;", "",
               "game->depth += 1024;\ngame->row = (int16_t)game->depth;");
    assert_cause(run_game("i686", ""), "i686", "33", "float-cast");
}

/* rand differs on Windows, as long does, and the line has a long in it. */
Test(platform_kinds, a_split_that_is_not_exact_names_no_cause)
{
    write_game("int32_t loot;", "#include <stdlib.h>",
               "if (game->tick == 9) game->loot = (int32_t)(rand() % 1000L);");
    assert_cause(run_game("musl,windows", ""), "musl,windows", "9", "(none)");
    assert_cause(run_game("windows", ""), "windows", "9", "(none)");
}

Test(platform_kinds, a_cxx_game_with_heap_state_runs_on_all_ten)
{
    write_text(
        "game.cpp",
        "#include <algorithm>\n#include <vector>\n#include <simctl/sim.h>\n"
        "struct Unit { int speed, id; };\nstruct World { std::vector<Unit> *units; };\n"
        "static std::vector<Unit> &units(const void *state) { return *((const World "
        "*)state)->units; }\n"
        "const simctl_sim_def *simctl_sim() {\n"
        "  static simctl_sim_def def;\n"
        "  def.abi = SIMCTL_ABI; def.name = \"game\"; def.state_size = sizeof(World);\n"
        "  def.init = [](const simctl_match *, void *state) { ((World *)state)->units = new "
        "std::vector<Unit>; };\n"
        "  def.release = [](const simctl_match *, void *state) { delete &units(state); };\n"
        "  def.tick = [](const simctl_match *, void *state, const simctl_input *) {\n"
        "    units(state).clear();\n"
        "    for (int id = 0; id < 40; id++) units(state).push_back({id * 7 % 3, id});\n"
        "    std::sort(units(state).begin(), units(state).end(), [](Unit a, Unit b) { return "
        "a.speed < b.speed; });\n"
        "  };\n"
        "  def.describe = [](const simctl_match *, const void *state, simctl_visitor *visitor) {\n"
        "    for (size_t i = 0; i < units(state).size(); i++) {\n"
        "      visitor->enter(visitor, \"units\", (int64_t)i);\n"
        "      visitor->values(visitor, \"id\", SIMCTL_I32, &units(state)[i].id, 1);\n"
        "      visitor->leave(visitor);\n"
        "    }\n"
        "  };\n"
        "  return &def;\n}\n");
    record_source("game.cpp", "");
    struct outcome outcome = run_matrix("", "game.cpp", "-std=c++17");
    assert_member(outcome, "skipped", "[]");
    assert_cause(outcome, "wasm", "1", "sort-ties");
    assert_member(outcome, "groups.0.8", "windows");
}

Test(platform_kinds, a_makefile_builds_for_all_ten_and_for_experiments)
{
    const char *source = in_repo("tests/zoo/char_sign.c");
    record_source(source, "");
    write_text("Makefile", format("$(OUTPUT): $(BUILD_DIR)/game.o\n\t$(CC) $^ $(LDFLAGS) -o $@\n"
                                  "$(BUILD_DIR)/game.o: %s\n\t$(CC) $(CFLAGS) -c $< -o $@\n",
                                  source));
    write_text("simctl.json",
               "{\"games\": {\"char_sign\": {\"build\": \"make BUILD_DIR=$BUILD_DIR\"}}}");
    struct outcome outcome = simctl("compare match.simrec --matrix");
    assert_cause(outcome, "arm64,s390x", "128", "char-sign");
    assert_member(outcome, "groups.0.7", "wasm");
}
