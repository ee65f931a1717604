/* What users stored with a release opens, whole, in every later one. */
#include <unistd.h>

#include "support/support.h"

SUITE(stored);

Test(stored, the_frozen_recordings_scenario_and_project_file_still_verify)
{
    shell("mkdir -p replays build && cp -r %s replays && ln -s %s build", in_repo("replays/v1"),
          in_build("relics"));
    cr_assert_eq(chdir("replays/v1"), 0);
    struct outcome outcome = simctl("verify");
    assert_verdict(outcome, "pass");
    assert_member(outcome, "ticks", "2370");
}

Test(stored, a_frozen_search_is_resumed)
{
    shell("mkdir out && cp %s out/search.state", in_repo("tests/promises/search_v1.state"));
    struct outcome outcome =
        simctl("fuzz --sim %s --jobs 1 --ticks 800 -o out", in_build("relics/flat.so"));
    assert_verdict(outcome, "pass");
    assert_member(outcome, "resumed", "true");
    assert_member(outcome, "earlier_ticks", "800");
}
