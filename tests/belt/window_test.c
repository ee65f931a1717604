/* belt played in a real window, under Xvfb. */
#include <stdlib.h>

#include "viewer/desk.h"

TestSuite(belt_window, .init = desk_enter, .fini = desk_leave, .timeout = 1800);

Test(belt_window, the_keys_steer_and_fire)
{
    struct program play = program_start(
        "play --sim belt --content '%s' --players 2 -o a.simrec --size 320x240 --scale 1",
        in_repo("scenarios/scenes/range.json"));
    program_do(play, "keydown d keydown space");
    await_ticks(play, 20);
    program_do(play, "key Escape");
    struct outcome played = program_finish(play);
    assert_verdict(played, "pass");
    cr_assert_str_neq(member(played, "sounds"), "0");
    struct outcome state =
        simctl("dump a.simrec --content '%s'", in_repo("scenarios/scenes/range.json"));
    assert_verdict(state, "pass");
    assert_member(state, "state.ships.is_human", "[1,1]");
    cr_assert_str_neq(member(state, "state.turrets.fired.0"), "0");
    cr_assert_gt(strtod(member(state, "state.ships.x.0"), NULL), 0);
}
