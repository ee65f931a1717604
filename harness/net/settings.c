/* A definition's limits and defaults, and the memory that follows from them. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/limits.h"
#include "net/peer.h"

enum {
    LEAST_MTU = 576,
    MOST_TIMEOUT_MS = 600000,
    MOST_RING = 1 << 16,
    INPUT_ALIGNMENT = 16,
    JOIN_SECONDS = 30
};

static const char *check_choices(const simctl_net_def *def)
{
    if (def->protocol > SIMCTL_NET_SNAPSHOT) return "there is no such `protocol`";
    if (def->players == 1 || def->players > SEATS) return "`players` is not from 2 to 8";
    if (def->timeout_ms > MOST_TIMEOUT_MS) return "`timeout_ms` is over ten minutes";
    return NULL;
}

const char *net_settings_check(const simctl_net_def *def)
{
    if (def->abi == 0 || def->abi > SIMCTL_NET_ABI) return "`abi` is not a SIMCTL_NET_ABI";
    if (!def->transport || !def->transport->send || !def->transport->receive)
        return "the transport needs `send` and `receive`";
    if (!def->game || !def->game->input || !def->game->tick || !def->game->event)
        return "the game needs `input`, `tick` and `event`";
    if (def->protocol != SIMCTL_NET_LOCKSTEP && !(def->game->save && def->game->load))
        return "rollback and snapshot need the game's `save` and `load`";
    if (def->input_size > MAX_INPUT_SIZE) return "`input_size` is over 64 KiB";
    if (!(def->tick_rate == 0 || (def->tick_rate >= 1 && def->tick_rate <= 1000)))
        return "`tick_rate` is not from 1 to 1,000";
    if (def->delay_ticks > SIMCTL_NET_MAX_DELAY && def->delay_ticks != SIMCTL_NET_NONE)
        return "`delay_ticks` is over SIMCTL_NET_MAX_DELAY";
    if (def->sync > SIMCTL_NET_LEADER) return "there is no such `sync`";
    if (def->mtu != 0 && (def->mtu < LEAST_MTU || def->mtu > MOST_MTU))
        return "`mtu` is not from 576 to 1,472";
    if (def->tracked_count > 0 && !def->game->track) return "`tracked_count` needs `track`";
    return check_choices(def);
}

static uint32_t setting(uint32_t given, uint32_t usual)
{
    if (given == SIMCTL_NET_NONE) return 0;
    return given ? given : usual;
}

void net_settings_fill(simctl_net_def *def)
{
    if (def->tick_rate == 0) def->tick_rate = 60;
    if (!def->players) def->players = 2;
    if (!def->timeout_ms) def->timeout_ms = 5000;
    if (!def->seats) def->seats = SIMCTL_NET_ALL;
    if (!def->load_timeout_ms) def->load_timeout_ms = 120000;
    if (!def->mtu) def->mtu = 1200;
    if (!def->snapshot_ticks) def->snapshot_ticks = 3;
    def->smooth_ticks = setting(def->smooth_ticks, 6);
}

/* Nobody runs over half a ring ahead of anybody. That outlasts the longest silence, and gives a
 * late joiner half a minute to fetch a state. */
static uint64_t ring_size(const simctl_net_def *def)
{
    double seconds = 2 * def->timeout_ms / 1000.0 + 2;
    if (seconds < JOIN_SECONDS) seconds = JOIN_SECONDS;
    uint64_t ring = 1;
    while (ring < MOST_RING && (double)ring / 2 < seconds * def->tick_rate + SIMCTL_NET_MAX_DELAY)
        ring *= 2;
    return ring;
}

uint32_t net_settings_adopt(simctl_net *net)
{
    const simctl_net_def *def = &net->def;
    simctl_net_status *status = &net->status;
    struct net_correction *correction = &net->correction;
    if (check_choices(def) || !def->players || !def->timeout_ms) return SIMCTL_NET_MISBEHAVED;
    if (def->protocol != SIMCTL_NET_LOCKSTEP && !(net->game.save && net->game.load))
        return SIMCTL_NET_NO_SNAPSHOTS;
    status->protocol = def->protocol;
    status->players = def->players;
    if (def->protocol != SIMCTL_NET_SNAPSHOT)
        status->delay_ticks =
            setting(def->delay_ticks, def->protocol == SIMCTL_NET_LOCKSTEP ? 4 : 0);
    if (def->protocol != SIMCTL_NET_LOCKSTEP)
        status->window_ticks =
            setting(def->window_ticks, def->protocol == SIMCTL_NET_ROLLBACK ? 8 : 0);

    net->ring = ring_size(def);
    net->stride = (def->input_size / INPUT_ALIGNMENT + 1) * INPUT_ALIGNMENT;
    net->guesses = calloc((size_t)net->ring, sizeof *net->guesses);
    net->hashes = calloc((size_t)net->ring, sizeof *net->hashes);
    net->blank = calloc(2, (size_t)net->stride);
    if (!net->guesses || !net->hashes || !net->blank) return SIMCTL_NET_NO_MEMORY;
    net->local = net->blank + net->stride;
    net->blank_digest = hash_bytes(net->blank, net_blank_input(net, false).size);
    correction->values = correction->offsets + def->tracked_count;
    correction->old_values = correction->values + def->tracked_count;
    return SIMCTL_NET_NO_REASON;
}
