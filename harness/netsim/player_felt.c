/* Keeps count of what a simulated player would have felt. */
#include "netsim/player.h"

void player_mark(struct player *player, enum moment_kind kind)
{
    const simctl_net_status *status = player->status;
    uint64_t tick = kind == MOMENT_STARTED ? status->confirmed_tick : status->tick;
    felt_moment(&player->shared->felt,
                (struct moment){kind, status->match, tick, (double)player->now_us / 1e6});
}

static void feel_links(struct player *player, struct slice *slice)
{
    struct felt *felt = &player->shared->felt;
    double round_trip_ms = 0;
    felt->packets_received = felt->packets_missed = 0;
    for (uint32_t seat = 0; seat < player->status->players; seat++) {
        const simctl_net_link *link = simctl_net_link_to(player->net, seat);
        if (!link) continue;
        if (link->round_trip_ms > round_trip_ms) round_trip_ms = link->round_trip_ms;
        felt->packets_received += link->packets_received;
        felt->packets_missed += link->packets_missed;
    }
    felt->round_trip_ms += round_trip_ms;
    if (round_trip_ms > slice->round_trip_ms) slice->round_trip_ms = (float)round_trip_ms;
}

void player_feel_frame(struct player *player, uint32_t outcome, uint64_t bytes, uint64_t snapshots)
{
    const simctl_net_status *status = player->status;
    struct felt *felt = &player->shared->felt;
    struct slice *slice = felt_slice(felt, (double)player->now_us / 1e6);
    uint32_t depth = status->rollback_depth;
    felt->frames++;
    felt->seconds += player->period_us / 1e6;
    felt->stalls += outcome == SIMCTL_NET_STALLED;
    felt->yields += outcome == SIMCTL_NET_YIELDED;
    felt->bytes += bytes;
    felt->delay_ticks = status->delay_ticks;
    slice->frames++;
    slice->stalls += outcome == SIMCTL_NET_STALLED;
    slice->bytes += bytes;
    feel_links(player, slice);
    if (!player->is_host) felt->snapshots += snapshots;
    if (depth == 0) return;
    felt->rollbacks++;
    felt->depths[depth < DEPTHS ? depth : DEPTHS - 1]++;
    if (depth > felt->deepest) felt->deepest = depth;
    if (depth > slice->deepest) slice->deepest = depth;
    felt->wrong_bytes += status->wrong_bytes;
    felt->wrong_by_sum += status->wrong_by;
    if (status->wrong_by > felt->wrong_by_most) felt->wrong_by_most = status->wrong_by;
}
