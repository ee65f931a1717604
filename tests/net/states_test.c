/* `simctl netsim` where whole states travel: to snapshot clients, and to late joiners. */
#include "libretro/cores.h"
#include "net/games.h"

SUITE(netsim_states);

static const char *swarm(const char *flags)
{
    return build_game("tests/games/swarm.c", flags);
}

Test(netsim_states, the_others_play_on_while_a_joiner_fetches_a_megabyte)
{
    static const char *const networks[] = {"--loss 20 --window 16", "--bandwidth 2000 --window 16",
                                           "--loss 10 --burst 3 --window 32 --sync leader",
                                           "--loss 10 --protocol lockstep --delay 20"};
    const char *game = relay("-DHEAP -DBALLAST=250000");
    for (size_t i = 0; i < sizeof networks / sizeof *networks; i++) {
        struct outcome match =
            netsim_passes("--sim %s --ticks 450 --latency 50 --join 2@30 %s", game, networks[i]);
        cr_assert_lt(figure(match, "by_peer.0.stall_ticks"), 15, "%s", networks[i]);
        cr_assert_lt(figure(match, "sync_wait_ticks"), 15, "%s", networks[i]);
        /* The narrow link needs four seconds for it. */
        cr_assert_lt(figure(match, "by_peer.2.events.0.seconds"), i == 1 ? 7 : 4.5);
        cr_assert_lt(figure(match, "datagrams.overflowed"), 400);
    }
}

Test(netsim_states, a_joiners_own_inputs_count_once_it_has_caught_up)
{
    const char *game = relay("-DBALLAST=100000");
    netsim_passes("--sim %s --ticks 400 --latency 50 --loss 10 --join 2@30 -o kept", game);
    const char *dump = format("dump kept/peer-0.simrec --sim %s", game);
    /* A blank input goes back by 3 in every tick, and the bot's by 2 on average. */
    double moved = figure(simctl("%s", dump), "state.runners.2.x") -
                   figure(simctl("%s --tick 300", dump), "state.runners.2.x");
    cr_assert_float_eq(moved, -200, 40);
}

Test(netsim_states, a_snapshot_client_has_a_recording)
{
    struct outcome match = netsim_passes("--sim %s --protocol snapshot --ticks 200 --matches 2 "
                                         "--latency 40 --loss 5 --leave 1@100 --join 2@50 -o kept",
                                         swarm(""));
    assert_member(match, "files",
                  "[\"kept/peer-0.simrec\",\"kept/peer-0-2.simrec\",\"kept/peer-1.simrec\","
                  "\"kept/peer-2.simrec\",\"kept/peer-2-2.simrec\"]");
    const char *replay = format("replay --sim %s kept/peer-", swarm(""));
    cr_assert_float_eq(figure(passed(simctl("%s1.simrec", replay)), "ticks"), 92, 8);
    cr_assert_float_eq(figure(passed(simctl("%s2.simrec", replay)), "ticks"), 196, 4);
    assert_member(passed(simctl("%s2-2.simrec", replay)), "hash", member(match, "hash"));
}

Test(netsim_states, a_clients_recording_has_the_state_that_it_got_wrong)
{
    const char *game = swarm("-DFORGETS");
    for (int is_udp = 0; is_udp < 2; is_udp++) {
        struct outcome match = simctl("netsim --sim %s --protocol snapshot --latency 40 -o kept %s",
                                      game, is_udp ? "--udp" : "");
        assert_verdict(match, "diverged");
        assert_member(match, "peers", "[1]");
        assert_member(match, "fields.0.path", "launched");
        struct outcome compared =
            simctl("compare kept/peer-0.simrec kept/peer-1.simrec --sim %s", game);
        assert_verdict(compared, "diverged");
        assert_member(compared, "tick", member(match, "tick"));
        assert_member(compared, "fields.0.values", member(match, "fields.0.values"));
        if (!is_udp) cr_assert_eq(shell("%s --ticks 100", member(match, "next")).status, 1);
    }
}

Test(netsim_states, errors_are_measured_in_fields_that_come_and_go)
{
    const char *call = format("--sim %s --protocol snapshot --ticks 600 --latency 60", swarm(""));
    struct outcome usual = netsim_passes("%s", call);
    cr_assert_gt(figure(usual, "prediction.tracked_fields"), 10);
    cr_assert_gt(figure(usual, "prediction.mean_error"), 1);
    cr_assert_lt(figure(usual, "prediction.largest_error"), 20, "two drones were mixed up");
    assert_member(usual, "skipped", "[]");

    /* The host's wind is all that a client cannot foresee of a drone. */
    struct outcome fuel = netsim_passes("%s --track drones.fuel,drones.fule", call);
    cr_assert_lt(figure(fuel, "prediction.mean_error"), figure(usual, "prediction.mean_error") / 4);
    assert_contains(member(fuel, "skipped.0.why"), "drones.fule");
}

Test(netsim_states, a_link_that_cannot_carry_the_snapshots_shows_in_their_rate)
{
    const char *call = format("simctl netsim --sim %s --protocol snapshot --ticks 600 --latency 30",
                              relay("-DBALLAST=20000"));
    assert_contains(shell("%s", call).out, "a client got 19.");
    assert_contains(shell("%s --bandwidth 300", call).out, "a client got 0.");
}

Test(netsim_states, a_core_plays_what_its_save_states_allow)
{
    const char *flags = "--content game.toy --ticks 100 --latency 40";
    struct outcome whole = netsim_passes("--sim libretro:%s %s --join 2@20", toy_core(""), flags);
    cr_assert_gt(figure(whole, "rollbacks"), 0);
    const char *core = toy_core("-DNO_SAVE_STATES");
    assert_member(netsim_passes("--sim libretro:%s %s", core, flags), "protocol", "lockstep");
    assert_verdict(simctl("netsim --sim libretro:%s %s --protocol rollback", core, flags),
                   "unusable");
}

Test(netsim_states, lua_peers_each_have_their_own_upvalues)
{
    write_text("count.lua",
               "local calls = 0\n"
               "return {name = 'count', max_players = 3, input = {move = 'int8'},\n"
               "        init = function() return {n = 0} end,\n"
               "        tick = function(state) calls = calls + 1; state.n = calls end}\n");
    const char *call = "netsim --sim count.lua --protocol lockstep --ticks 100";
    assert_member(passed(simctl("%s", call)), "notes", "[]");
    struct outcome joined = simctl("%s --join 2@20", call);
    assert_verdict(joined, "diverged");
    assert_member(joined, "peers", "[2]");
}
