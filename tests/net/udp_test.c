/* Real sockets, on loopback or in network namespaces of the test's own. */
#include <unistd.h>

#include "net/games.h"
#include "netsim/udp.h"
#include "run/child.h"

SUITE(net_udp);

/* Shell words: waits until a program in the background has said where it listens. */
static const char *const port_in = "port_in() { for i in $(seq 1200); do grep -qs '^listening "
                                   "on.*[0-9]$' $1 && break; sleep 0.05; done; "
                                   "sed -n 's/^listening on.*://p' $1; }";

static struct outcome result_in(const char *file)
{
    static struct outcome kept[4];
    static size_t count;
    const char *text = (char *)read_file(file).data;
    return kept[count++] = (struct outcome){.out = text, .err = "", .json = cJSON_Parse(text)};
}

Test(net_udp, peers_are_processes_with_sockets)
{
    static const char *const protocols[] = {"lockstep", "rollback", "snapshot"};
    for (int i = 0; i < 3; i++) {
        struct outcome match = netsim_passes(
            "--udp --sim %s --protocol %s --ticks 100 --latency 20 --loss 5 --join 2@5 "
            "--messages 20 --peer-timeout 60",
            relay(""), protocols[i]);
        assert_member(match, "ticks", "100");
        cr_assert_geq(figure(match, "by_peer.1.round_trip_ms"), 25);
        assert_member(match, "by_peer.2.events.0.kind", "started");
    }
}

Test(net_udp, a_desync_has_its_fields_there_too)
{
    struct outcome match = simctl("netsim --udp --sim %s --sim %s --ticks 60 --peer-timeout 60",
                                  relay(""), relay("-DSLIP=20"));
    assert_verdict(match, "diverged");
    assert_member(match, "tick", "20");
    assert_member(match, "fields.0.path", "runners[1].x");
    cr_assert_eq(figure(match, "fields.0.values.1") - figure(match, "fields.0.values.0"), 5);
}

Test(net_udp, a_match_through_the_proxy_finds_the_delay_and_loss_asked_for)
{
    const char *peer =
        format("simctl netsim --json --sim %s --ticks 360 --window 0 --peer-timeout 60", relay(""));
    shell("%s; timeout 300 %s --listen 0 >host.json 2>host.log & host=$!; "
          "simctl proxy --json --time 300 --listen 0 --to $(port_in host.log) --latency 60 --loss "
          "15 >proxy.json 2>proxy.log & "
          "proxy=$!; %s --connect $(port_in proxy.log) >guest.json || kill $host; wait $host; kill "
          "$proxy; wait $proxy",
          port_in, peer, peer);
    struct outcome host = passed(result_in("host.json"));
    struct outcome guest = passed(result_in("guest.json"));
    struct outcome proxy = passed(result_in("proxy.json"));
    assert_member(guest, "hash", member(host, "hash"));
    assert_contains(member(proxy, "listen"), "127.0.0.1:");
    assert_member(proxy, "clients", "1");
    /* A busy machine can only add to the delay. */
    cr_assert_geq(figure(guest, "round_trip_ms"), 110);
    cr_assert_float_eq(figure(guest, "loss_percent"), 15, 6);
    cr_assert_float_eq(figure(host, "loss_percent"), 15, 6);
    cr_assert_float_eq(100 * figure(proxy, "to_server.lost") / figure(proxy, "to_server.sent"), 15,
                       6);
}

static void play_apart(const char *host, const char *guest)
{
    const char *peer = "simctl netsim --json --peer-timeout 60";
    shell("%s; %s --listen 0 %s >host.json 2>host.log & host=$!; "
          "%s --connect $(port_in host.log) %s >guest.json; test $? = 1 || kill $host; wait $host",
          port_in, peer, host, peer, guest);
}

Test(net_udp, peers_that_are_started_apart_both_report_a_desync)
{
    play_apart(format("--sim %s --ticks 60", relay("")),
               format("--sim %s --ticks 60", relay("-DSLIP=20")));
    for (int i = 0; i < 2; i++) {
        struct outcome peer = result_in(i ? "guest.json" : "host.json");
        assert_verdict(peer, "diverged");
        assert_member(peer, "tick", "20");
    }
}

Test(net_udp, a_guest_is_told_why_it_cannot_play)
{
    const char *host = format("--sim %s --ticks 60", relay(""));
    play_apart(host, "--sim derelict --ticks 60");
    assert_contains(member(result_in("guest.json"), "message"), "another game");
    shell("rm host.log");
    play_apart(host, format("--sim %s --ticks 61", relay("")));
    assert_contains(member(result_in("guest.json"), "message"), "another number of ticks");
}

Test(net_udp, a_port_that_is_taken_is_named)
{
    struct problem problem;
    simctl_net_address address;
    cr_assert(udp_address_parse(&address, "0", &problem));
    cr_assert_geq(udp_open(&address, &problem), 0);
    struct outcome refused =
        simctl("netsim --sim %s --listen %s", relay(""), udp_address_text(&address).text);
    assert_verdict(refused, "error");
    assert_contains(member(refused, "message"),
                    format("cannot listen on %s", udp_address_text(&address).text));
    simctl_net_address server;
    cr_assert(udp_address_parse(&server, "0", &problem));
    cr_assert_geq(udp_open(&server, &problem), 0);
    assert_ended(simctl("proxy --time 1 --listen %s --to %s", udp_address_text(&address).text,
                        udp_address_text(&server).text),
                 "error", "cannot listen on");
}

Test(net_udp, a_snapshot_client_joins_over_ipv6_and_is_told_who_can_record)
{
    struct problem problem;
    simctl_net_address address;
    cr_assert(udp_address_parse(&address, "[::1]:0", &problem));
    if (udp_open(&address, &problem) < 0) cr_skip_test("%s", problem.message);
    const char *peer =
        format("simctl netsim --json --sim %s --ticks 20 --peer-timeout 60", relay(""));
    shell(
        "%s; %s --protocol snapshot --listen '[::1]:0' >host.json 2>host.log & host=$!; "
        "%s --connect \"[::1]:$(port_in host.log)\" -o kept >guest.json || kill $host; wait $host",
        port_in, peer, peer);
    passed(result_in("host.json"));
    struct outcome guest = passed(result_in("guest.json"));
    cr_assert_gt(figure(guest, "hashes_compared"), 0);
    assert_contains(member(guest, "skipped"), "give -o to the host");
}

static size_t await_datagram(int socket, simctl_net_address *from, void *data, size_t size)
{
    udp_wait(&socket, 1, 60000000);
    cr_assert(udp_receive(socket, from, data, &size));
    return size;
}

Test(net_udp, the_proxy_keeps_clients_apart_and_adds_no_more_than_asked)
{
    static uint8_t data[60000];
    struct problem problem;
    simctl_net_address addresses[3];
    simctl_net_address seen[3];
    simctl_net_address proxy;
    simctl_net_address from;
    int sockets[3];
    for (int i = 0; i < 3; i++) {
        cr_assert(udp_address_parse(&addresses[i], "0", &problem));
        cr_assert_geq(sockets[i] = udp_open(&addresses[i], &problem), 0);
    }
    const char *port = shell("%s; simctl proxy --time 120 --listen 0 --to %s --latency 20 "
                             ">proxy.log 2>&1 & echo $! >pid; "
                             "printf %%s $(port_in proxy.log)",
                             port_in, udp_address_text(&addresses[0]).text)
                           .out;
    cr_assert(udp_address_parse(&proxy, port, &problem));
    double quickest_s = 1e9;
    for (int round = 0; round < 400 && (round < 4 || quickest_s > 0.050); round++) {
        int client = 1 + round % 2;
        double start_s = clock_seconds();
        data[0] = (uint8_t)round;
        udp_send(sockets[client], &proxy, data, sizeof data);
        cr_assert_eq(await_datagram(sockets[0], &seen[client], data, sizeof data), sizeof data);
        udp_send(sockets[0], &seen[client], data, 1);
        cr_assert_eq(await_datagram(sockets[client], &from, data, sizeof data), 1);
        cr_assert_eq(data[0], (uint8_t)round);
        if (clock_seconds() - start_s < quickest_s) quickest_s = clock_seconds() - start_s;
    }
    shell("kill $(cat pid)");
    cr_assert(quickest_s >= 0.040 && quickest_s <= 0.050, "%g", quickest_s);
    cr_assert_neq(udp_address_port(&seen[1]), udp_address_port(&seen[2]));
}

Test(net_udp, the_proxy_refuses_a_wrong_call)
{
    assert_verdict(simctl("proxy --listen 0"), "usage");
    assert_contains(member(simctl("proxy --listen 0 --to 127.0.0.1"), "message"), "HOST:PORT");
    assert_contains(member(simctl("proxy --listen 0 --to 127.0.0.1:0"), "message"),
                    "no server's address");
    assert_contains(member(simctl("proxy --listen 7777 --to 7777"), "message"), "the proxy itself");
}

/* Both ends are in new namespaces, joined by a cable of their own and to nothing else. */
Test(net_udp, a_host_is_found_across_two_network_namespaces)
{
    const char *path = "PATH=$PATH:/usr/sbin:/sbin";
    if (geteuid() != 0 ||
        shell("%s unshare -n ip link add near type veth peer name far", path).status != 0)
        cr_skip_test("making network namespaces and a veth pair needs root");
    write_text(
        "far.sh",
        "set -e; touch apart; for i in $(seq 1200); do [ -e wired ] && break; sleep 0.05; done\n"
        "ip address add 10.77.0.2/24 dev far; ip link set far up\n"
        "exec timeout 120 simctl netsim --json $MATCH --listen 0.0.0.0:0\n");
    write_text(
        "near.sh",
        format(
            "set -e; %s\nunshare -n sh far.sh >host.json 2>host.log & far=$!\n"
            "for i in $(seq 1200); do [ -e apart ] && break; sleep 0.05; done\n"
            "ip link add near type veth peer name far netns $far; touch wired\n"
            "ip address add 10.77.0.1/24 dev near; ip link set near up\n"
            "simctl netsim --json $MATCH --discover $(port_in host.log) >guest.json || kill $far\n"
            "wait $far\n",
            port_in));
    struct outcome run = shell(
        "%s MATCH='--sim %s --ticks 30 --peer-timeout 30' unshare -n sh near.sh", path, relay(""));
    cr_assert_eq(run.status, 0, "%s", run.err);
    struct outcome guest = passed(result_in("guest.json"));
    assert_member(passed(result_in("host.json")), "hash", member(guest, "hash"));
    cr_assert_geq(figure(guest, "hashes_compared"), 30);
}
