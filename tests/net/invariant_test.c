/* Peers that agree on a state which breaks the game's rules have not passed. */
#include "support/support.h"

SUITE(net_invariant);

Test(net_invariant, a_rule_that_all_peers_break_is_the_verdict)
{
    /* Its own set-up insists on having no local player. */
    const char *game = build_game("tests/games/hooks.c", "-DEDIT=def.open=0,def.init=0");
    const char *match = format("netsim --sim %s --ticks 90", game);
    assert_verdict(simctl("%s", match), "pass");
    struct outcome outcome = simctl("%s --param by=rule", match);
    assert_verdict(outcome, "invariant");
    assert_member(outcome, "tick", "50");
    assert_contains(member(outcome, "message"), "the clock reached 50");
}
