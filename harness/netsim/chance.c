/* A seeded match that is hard on a protocol, and that a sound one survives. */
#include <math.h>

#include "base/random.h"
#include "netsim/batch.h"

enum { CHANCE_STREAM = 3000 };

static bool one_in(uint64_t *random, uint64_t count)
{
    return random_below(random, count) == 0;
}

/* Up to `most`, and more often small. */
static double amount(uint64_t *random, double most)
{
    double share = (double)random_below(random, 1001) / 1000;
    return round(most * share * share * 10) / 10;
}

static struct link_settings roll_link(uint64_t *random)
{
    static const double most[LINK_KEYS] = {250, 60, 25, 8, 10, 15, 5, 20000};
    struct link_settings settings;
    for (int key = 0; key < LINK_KEYS; key++)
        settings.values[key] =
            key != LINK_LATENCY_MS && one_in(random, 3) ? 0 : amount(random, most[key]);
    if (settings.values[LINK_BANDWIDTH_KBPS] > 0) settings.values[LINK_BANDWIDTH_KBPS] += 200;
    return settings;
}

static void roll_network(struct netsim_def *def, uint32_t pinned, uint64_t random)
{
    double length_s = (double)(def->scenario->ticks * def->matches) / def->game->header.tick_rate;
    struct link_settings base = roll_link(&random);
    struct problem full;
    for (int key = 0; key < LINK_KEYS; key++)
        if (!(pinned >> key & 1)) def->network.base.values[key] = base.values[key];
    for (uint64_t count = random_below(&random, 6); count > 0; count--) {
        double start_s = length_s * (double)random_below(&random, 1000) / 1000;
        /* A few outages outlast the timeout, and split the match. */
        double outage_s = 0.05 + amount(&random, one_in(&random, 12) ? 9 : 2);
        struct link_change change = network_outage(start_s, outage_s);
        if (one_in(&random, 2)) {
            change.length_s = one_in(&random, 2) ? 0 : 0.5 + amount(&random, length_s);
            change.keys = ~pinned & ((1u << LINK_KEYS) - 1);
            change.settings = roll_link(&random);
        }
        if (!one_in(&random, 4)) change.from = (uint32_t)random_below(&random, def->players);
        if (one_in(&random, 2)) change.to = (uint32_t)random_below(&random, def->players);
        change.both_ways = one_in(&random, 2);
        network_add(&def->network, change, &full);
    }
}

/* One seat stays throughout. Often a move comes hard on another's heels. */
static void roll_moves(struct netsim_def *def, uint64_t random)
{
    uint64_t ticks = def->scenario->ticks * def->matches;
    bool can_join = !*def->game->stays_because;
    bool is_star = def->net.protocol == SIMCTL_NET_SNAPSHOT;
    uint32_t anchor = is_star ? 0 : (uint32_t)random_below(&random, def->players);
    uint64_t busy_tick = 1 + random_below(&random, ticks);
    struct problem full;
    for (uint32_t seat = 0; seat < def->players; seat++) {
        bool is_present = !(can_join && one_in(&random, 4));
        uint64_t tick = 0;
        for (uint64_t count = random_below(&random, 4); seat != anchor && count > 0; count--) {
            uint64_t next = tick < busy_tick && one_in(&random, 2)
                                ? busy_tick + random_below(&random, 12)
                                : tick + 1 + random_below(&random, ticks / 2 + 1);
            enum move_kind going = one_in(&random, 2) ? MOVE_LEAVE : MOVE_VANISH;
            if ((tick = next) > ticks || (!is_present && !can_join)) break;
            netsim_add_move(def, (struct move){is_present ? going : MOVE_JOIN, seat, tick}, &full);
            is_present = !is_present;
        }
    }
}

static void roll_protocol(struct netsim_def *def, uint32_t pinned, uint64_t random)
{
    static const uint32_t windows[] = {0, 0, SIMCTL_NET_NONE, 2, 16, 32};
    static const uint32_t delays[] = {0, 0, SIMCTL_NET_NONE, 1, 2, 8};
    const struct netsim_game *game = def->game;
    simctl_net_def *net = &def->net;
    uint32_t choices = !game->has_snapshots ? 1 : *game->stays_because || def->move_count ? 2 : 3;
    uint32_t protocol = (uint32_t)random_below(&random, choices);
    uint32_t window = windows[random_below(&random, sizeof windows / sizeof *windows)];
    uint32_t delay = delays[random_below(&random, sizeof delays / sizeof *delays)];
    uint32_t sync = (uint32_t)random_below(&random, 2);
    if (!(pinned & PIN_PROTOCOL)) net->protocol = protocol;
    if (!(pinned & PIN_SYNC)) net->sync = sync;
    if (!net->window_ticks && net->protocol == SIMCTL_NET_ROLLBACK) net->window_ticks = window;
    if (!net->delay_ticks) net->delay_ticks = delay;
    if (!net->mtu && one_in(&random, 4)) net->mtu = 576;
}

void netsim_randomize(struct netsim_def *def, uint32_t pinned)
{
    uint64_t random = random_stream(def->seed, CHANCE_STREAM);
    uint32_t most = def->game->max_players < PEERS ? def->game->max_players : PEERS;
    uint32_t least = def->players;
    uint64_t extra = random_below(&random, most >= least ? most - least + 1 : 1);
    if (one_in(&random, 2)) extra /= 2;
    bool has_rematch = one_in(&random, 4);
    double drift_percent = amount(&random, 3);
    if (!(pinned & PIN_PLAYERS)) def->players = least + (uint32_t)extra;
    if (!(pinned & PIN_MATCHES) && has_rematch && def->scenario->ticks <= MOST_NETSIM_TICKS / 2)
        def->matches = 2;
    if (!(pinned & PIN_DRIFT)) def->drift_percent = drift_percent;
    if (!(pinned & PIN_MESSAGES)) def->messages_per_s = 4;
    uint64_t loader = random_below(&random, 4 * (uint64_t)def->players);
    double load_s = amount(&random, 12);
    if (loader < def->players && def->load_s[loader] == 0) def->load_s[loader] = load_s;

    roll_protocol(def, pinned, random_next(&random));
    uint64_t network_random = random_next(&random);
    if (!(pinned & PIN_NETWORK)) roll_network(def, pinned, network_random);
    if (def->move_count == 0) roll_moves(def, random_next(&random));
}
