/* The recipes in ci/templates, on the real programs that they are for. */
#include <unistd.h>

#include "support/support.h"

SUITE(templates);

static void make_corpus(void)
{
    shell("mkdir replays && for n in 300 700 800 900 1000; do "
          "simctl record --sim %s --ticks $n -o replays/$n.simrec; done",
          build_game("tests/zoo/blip.c", "-DFIXED"));
}

Test(templates, a_slurm_job_array_gives_what_one_machine_does)
{
    if (geteuid() != 0) cr_skip_test("Slurm's daemons need root");
    make_corpus();
    const char *verify = format("verify replays --sim %s", build_game("tests/zoo/blip.c", ""));
    struct outcome alone = simctl("%s", verify);
    struct outcome array = shell("PATH=$PATH:/usr/sbin unshare -n %s %s 3 shards %s",
                                 in_repo("tests/platform/one_node_slurm.sh"),
                                 in_repo("ci/templates/slurm.sh"), verify);
    cr_assert_eq(array.status, 1, "%s%s", array.out, array.err);
    cr_assert_str_eq(array.out, shell("simctl %s", verify).out);
    assert_member(alone, "failed", "3");
    assert_member(simctl("merge shards/*.json"), "message", member(alone, "message"));
}

Test(templates, the_ctest_recipe_gates_a_cmake_project)
{
    make_corpus();
    write_text(
        "CMakeLists.txt",
        format(
            "cmake_minimum_required(VERSION 3.18)\nproject(game C)\nenable_testing()\ninclude(%s)\n"
            "add_library(game MODULE %s)\ntarget_include_directories(game PRIVATE %s)\n"
            "simctl_add_test(determinism MODULE game PATHS replays)\n",
            in_repo("ci/templates/simctl.cmake"), in_repo("tests/zoo/blip.c"),
            in_repo("harness/include")));
    const char *gate = "cmake -B out -DCMAKE_C_FLAGS=%s && cmake --build out && cd out && ctest "
                       "--output-on-failure";
    cr_assert_eq(shell(gate, "-DFIXED").status, 0);
    struct outcome faulty = shell(gate, "-DFAULTY");
    cr_assert_neq(faulty.status, 0);
    assert_contains(faulty.out, "bases[2].shown_stock: 1554 vs 0");
}
