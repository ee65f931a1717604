/* Lockstep and rollback: the official state follows the log, and the live one may run ahead of it.
 * While it does, the official state is a snapshot. */
#include "base/random.h"
#include "net/delta.h"
#include "net/peer.h"

enum {
    BALANCE_FRAMES = 32, /* over which a lead is averaged */
    YIELD_SPACING = 4,   /* frames, so that waiting is a slight slowing and not a stop */
    CATCH_UP_TICKS = 16, /* the most that a joiner runs in a frame */
    STAND_IN_MS = 300    /* by which its blank inputs are early, against loss */
};

static bool is_known(const simctl_net *net, uint64_t tick)
{
    for (uint32_t seat = 0; seat < net->status.players; seat++)
        if (net->seats[seat].state != SEAT_EMPTY && net->seats[seat].now.last < tick) return false;
    return true;
}

/* Sets net->inputs to a tick's inputs, or the best guess at them, and returns their digest. */
static uint64_t gather(simctl_net *net, uint64_t tick)
{
    uint64_t digest = 0;
    for (uint32_t seat = 0; seat < net->status.players; seat++) {
        const struct net_seat *place = &net->seats[seat];
        simctl_input *input = &net->inputs[seat];
        bool is_guess = tick > place->now.last;
        bool absent = tick < place->now.first || (is_guess && place->state == SEAT_EMPTY);
        uint64_t source = least_of(tick, place->now.last);
        if (absent || (is_guess && net->def.variable_input))
            *input = net_blank_input(net, absent);
        else
            *input = net_slot_input(net, seat, source);
        uint64_t part = input->data == net->blank ? net->blank_digest + absent
                                                  : net_slot(net, seat, source)->digest;
        digest = (digest + part) * 0x9e3779b97f4a7c15u;
    }
    return digest;
}

void net_desync(simctl_net *net, uint32_t seat, uint64_t tick)
{
    if (net->links[seat].desynced) return;
    net->links[seat].desynced = true;
    net_tell(net, (simctl_net_event){
                      .kind = SIMCTL_NET_DESYNC, .seat = seat, .tick = net_match_tick(net, tick)});
}

static void compare_hashes(simctl_net *net, uint32_t seat, uint64_t tick)
{
    uint64_t at = tick & (net->ring - 1);
    net->status.hashes_compared++;
    if (net->links[seat].hashes[at] != net->hashes[at]) net_desync(net, seat, tick);
}

bool net_mesh_take_hash(simctl_net *net, uint32_t from, struct cursor *record)
{
    struct net_link *link = &net->links[from];
    uint64_t tick = ++link->hash_tick;
    if (record->left != 4 || tick >= net->confirmed + net->ring) return false;
    link->hashes[tick & (net->ring - 1)] = cursor_u32(record);
    if (net->game.confirm && tick <= net->confirmed && net->confirmed - tick < net->ring)
        compare_hashes(net, from, tick);
    return true;
}

static void share_hash(simctl_net *net, uint64_t hash)
{
    uint8_t bytes[4];
    store_u32(bytes, net->hashes[net->confirmed & (net->ring - 1)] = (uint32_t)(hash ^ hash >> 32));
    FOR_EACH_LINK (seat, net) {
        net_stream_put(&net->links[seat].bulk, RECORD_HASH, bytes, sizeof bytes);
        if (net->links[seat].hash_tick >= net->confirmed) compare_hashes(net, seat, net->confirmed);
    }
}

bool net_mesh_take_state(simctl_net *net, uint32_t from, struct cursor *record)
{
    const struct buffer nothing = {0};
    if (net->has_state || from != net->sponsor ||
        !net_delta_decode(&nothing, record, &net->official))
        return false;
    net->has_state = net_load(net, &net->official, true);
    return true;
}

static bool is_playing(const simctl_net *net)
{
    return net->status.state == SIMCTL_NET_PLAYING;
}

/* The live state must be the official one. */
static void confirm_tick(simctl_net *net)
{
    uint64_t tick = net->confirmed + 1;
    uint32_t present = 0;
    gather(net, tick);
    for (uint32_t seat = 0; seat < net->status.players; seat++)
        present |= (uint32_t)!net->inputs[seat].absent << seat;
    net->history = random_stream(net->history, present);
    net->game.tick(net->game.context, net_match_tick(net, tick), net->inputs, true);
    net->confirmed = tick;
    net->head = most_of(net->head, tick);
    uint64_t hash = net_confirm_state(net);
    if (net->game.confirm) share_hash(net, hash);
    net_orders_run(net);
}

static void predict_tick(simctl_net *net, uint64_t tick)
{
    net->guesses[tick & (net->ring - 1)] = gather(net, tick);
    net->game.tick(net->game.context, net_match_tick(net, tick), net->inputs, false);
}

/* The first predicted tick that would now get other inputs, or 0. */
static uint64_t first_wrong_tick(simctl_net *net)
{
    for (uint64_t tick = net->confirmed + 1; tick <= net->head; tick++)
        if (gather(net, tick) != net->guesses[tick & (net->ring - 1)]) return tick;
    return 0;
}

/* Brings the official state up to what has arrived, and the speculative one in line with it. */
static void reconcile(simctl_net *net)
{
    if (net->head == net->confirmed) return;
    uint64_t wrong = first_wrong_tick(net);
    uint64_t before = net->confirmed;
    if (!wrong && !is_known(net, before + 1)) return;
    if (wrong) net->status.rollback_depth = (uint32_t)(net->head - wrong + 1);
    if (!wrong && !net_save(net, &net->speculative, false)) return;
    if (!net_load(net, &net->official, false)) return;
    while (is_playing(net) && net->confirmed < net->head && is_known(net, net->confirmed + 1))
        confirm_tick(net);
    if (!is_playing(net) || net->confirmed == net->head) return;
    if (net->confirmed > before && !net_save(net, &net->official, false)) return;
    if (!wrong) net_load(net, &net->speculative, false);
    for (uint64_t tick = net->confirmed + 1; wrong && tick <= net->head; tick++)
        predict_tick(net, tick);
}

/* No input may overwrite one that some peer could still need. */
static bool has_room(const simctl_net *net, uint64_t tick)
{
    uint64_t oldest = net->confirmed;
    FOR_EACH_LINK (seat, net) oldest = least_of(oldest, net->links[seat].confirmed);
    return tick - oldest <= net->ring / 2;
}

/* Moves the live state on by a tick, or returns false. */
static bool step(simctl_net *net)
{
    const struct net_tenure *own = &net->seats[net->status.seat].now;
    uint64_t tick = net->head + 1;
    uint64_t input_tick = tick + net->status.delay_ticks;
    uint64_t window = net->status.window_ticks;
    if (!is_playing(net) || !has_room(net, input_tick) ||
        (window > 0 && tick - net->confirmed > window))
        return false;
    while (own->last + 1 < input_tick) net_input_make(net, 0, NULL);
    if (own->last < input_tick)
        net_input_make(net, net_match_tick(net, input_tick), net_order_next(net));

    if (net->head == net->confirmed && is_known(net, tick)) {
        confirm_tick(net);
        return true;
    }
    if (net->status.protocol == SIMCTL_NET_LOCKSTEP ||
        (net->head == net->confirmed && !net_save(net, &net->official, false)))
        return false;
    predict_tick(net, net->head = tick);
    return true;
}

/* Returns whether to sit this frame out. Half of a lead goes each time, since the average lags. */
static bool yields(simctl_net *net)
{
    if (++net->frames % BALANCE_FRAMES == 0) {
        double lead = 0;
        FOR_EACH_LINK (seat, net) {
            struct net_link *link = &net->links[seat];
            if (link->lead_count > 0) link->facts.lead_ticks = link->lead_sum / link->lead_count;
            if (link->lead_count > 0 && link->facts.lead_ticks > lead)
                lead = link->facts.lead_ticks;
            link->lead_sum = link->lead_count = 0;
        }
        net->yields = lead < 1 ? 0 : (uint32_t)(lead / 2 + 0.5);
    }
    if (net->status.protocol != SIMCTL_NET_ROLLBACK || net->def.sync != SIMCTL_NET_BALANCE ||
        net->yields == 0 || net->frames % YIELD_SPACING != 0)
        return false;
    net->yields--;
    return true;
}

/* How far this peer should get at once: to the furthest tick reported, or as a joiner, towards it
 * and to where the others will be by now. */
static uint64_t tick_to_reach(const simctl_net *net)
{
    bool follows =
        net->status.protocol == SIMCTL_NET_ROLLBACK && net->def.sync == SIMCTL_NET_LEADER;
    bool is_joining = net_is_joining(net);
    uint64_t furthest = 0;
    FOR_EACH_LINK (seat, net) {
        const struct net_link *link = &net->links[seat];
        double under_way = is_joining ? link->facts.round_trip_ms / 2000 * net->def.tick_rate : 0;
        if (link->phase == net_phase(net) || (is_joining && link->phase > net_phase(net)))
            furthest = most_of(furthest, link->head + (uint64_t)under_way);
    }
    if (is_joining) return least_of(furthest, net->head + CATCH_UP_TICKS);
    return follows ? furthest : 0;
}

/* Until a joiner has its state and has caught up, it sends blank inputs ahead of the others, so
 * that they do not wait for it. */
void net_mesh_stand_in(simctl_net *net)
{
    const struct net_tenure *own = &net->seats[net->status.seat].now;
    uint64_t needed = 0;
    FOR_EACH_LINK (seat, net) {
        const struct net_link *link = &net->links[seat];
        double early = (link->facts.round_trip_ms + STAND_IN_MS) / 1000 * net->def.tick_rate;
        needed = most_of(needed, link->head + 1 + (uint64_t)early);
    }
    while (own->last < needed && has_room(net, own->last + 1)) net_input_make(net, 0, NULL);
    net->joined_tick = own->last + 1;
}

uint32_t net_mesh_advance(simctl_net *net)
{
    reconcile(net);
    if (!is_playing(net)) return SIMCTL_NET_RAN;
    if (yields(net)) return SIMCTL_NET_YIELDED;
    uint64_t goal = tick_to_reach(net);
    uint64_t before = net->head;
    while (step(net) && net->head < goal) continue;
    if (is_playing(net) && net->head - before < CATCH_UP_TICKS) net->is_catching_up = false;
    return net->head > before ? SIMCTL_NET_RAN : SIMCTL_NET_STALLED;
}
