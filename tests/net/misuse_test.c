/* simctl/net.h, where a game gets it wrong or cannot do its part. */
#include "net/table.h"

SUITE(net_misuse);

static void send_nowhere(void *context, const simctl_net_address *to, const void *data, size_t size)
{
}

static bool hear_nothing(void *context, simctl_net_address *from, void *data, size_t *size)
{
    return false;
}

static size_t no_input(void *context, uint64_t tick, void *input)
{
    return 0;
}

static void no_tick(void *context, uint64_t tick, const simctl_input *inputs, bool confirmed)
{
}

static void no_event(void *context, const simctl_net_event *event)
{
}

static simctl_net *open_bare(simctl_net_def def, const char **error)
{
    static const simctl_net_transport transport = {.send = send_nowhere, .receive = hear_nothing};
    static const simctl_net_game game = {.input = no_input, .tick = no_tick, .event = no_event};
    if (!def.abi) def.abi = SIMCTL_NET_ABI;
    if (!def.transport) def.transport = &transport;
    if (!def.game) def.game = &game;
    return simctl_net_open(&def, error);
}

Test(net_misuse, a_wrong_definition_is_explained)
{
    const struct {
        simctl_net_def def;
        const char *words;
    } cases[] = {{{.abi = SIMCTL_NET_ABI + 1}, "`abi`"},
                 {{.transport = &(simctl_net_transport){0}}, "`send` and `receive`"},
                 {{.game = &(simctl_net_game){0}}, "`input`, `tick` and `event`"},
                 {{.protocol = SIMCTL_NET_ROLLBACK}, "`save` and `load`"},
                 {{.input_size = 65537}, "`input_size`"},
                 {{.tick_rate = 0.5}, "`tick_rate`"},
                 {{.delay_ticks = SIMCTL_NET_MAX_DELAY + 1}, "`delay_ticks`"},
                 {{.sync = 2}, "`sync`"},
                 {{.mtu = 575}, "`mtu`"},
                 {{.tracked_count = 1}, "needs `track`"},
                 {{.players = 1}, "`players`"},
                 {{.timeout_ms = 600001}, "`timeout_ms`"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *error = "";
        cr_assert_null(open_bare(cases[i].def, &error), "%s", cases[i].words);
        assert_contains(error, cases[i].words);
    }
}

Test(net_misuse, a_session_begins_once_and_only_as_it_can)
{
    static const char setup[SIMCTL_NET_MAX_SETUP + 1];
    simctl_net *net = open_bare((simctl_net_def){0}, NULL);
    cr_assert_not(simctl_net_join(net, NULL), "its transport has no broadcast");
    cr_assert_not(simctl_net_host(net, 3, "", 0));
    cr_assert_not(simctl_net_host(net, 0, setup, sizeof setup));
    cr_assert(simctl_net_host(net, 0, "", 0));
    cr_assert_not(simctl_net_host(net, 0, "", 0));
    cr_assert_not(simctl_net_join(net, &(simctl_net_address){{1}}));
    simctl_net_close(net);
}

Test(net_misuse, leaving_before_it_has_begun_closes_it)
{
    struct table *table = table_new(0, 0, 1);
    struct sitter *sitter = table_seat(table, 0, (simctl_net_def){0});
    simctl_net_leave(sitter->net);
    table_run(table, 3);
    cr_assert_eq(sitter->status->state, SIMCTL_NET_ENDED);
    cr_assert_eq(sitter_event(sitter, SIMCTL_NET_CLOSED, ANY_PEER, 0)->value, SIMCTL_NET_QUIT);
}

Test(net_misuse, a_joiner_that_cannot_save_or_load_goes_and_the_others_play_on)
{
    for (uint32_t round = 0; round < 4; round++) {
        struct table *table = table_new(20, 0, 1);
        simctl_net_address host = table_address(0);
        simctl_net_def def = {.game = round / 2 ? &(simctl_net_game){0} : NULL};
        table_start(table, 2, (simctl_net_def){.protocol = 1 + round % 2, .players = 3});
        struct sitter *joiner = table_seat(table, 2, def);
        joiner->refuses_states = true;
        simctl_net_join(joiner->net, &host);
        table_run(table, 300);
        cr_assert_eq(joiner->status->state, SIMCTL_NET_ENDED);
        cr_assert_eq(joiner->status->reason, SIMCTL_NET_NO_SNAPSHOTS);
        cr_assert_eq(table->sitters[1].status->seats, 3);
        cr_assert_gt(table->sitters[1].status->confirmed_tick, 250);
    }
}

Test(net_misuse, each_reason_has_words_of_its_own)
{
    for (uint32_t reason = 1; reason <= SIMCTL_NET_NO_MEMORY; reason++)
        for (uint32_t other = 0; other < reason; other++)
            cr_assert_str_neq(simctl_net_reason_text(reason), simctl_net_reason_text(other));
}
