/* Who sits where, and how a mesh agrees on a leaver's last input.
 *
 * A peer that gives another up takes nothing from it again. It sends the rest every input of the
 * leaver that they may lack, and then its *view*: how many admissions it knows of, and who is still
 * there. Whoever hears that a peer is gone gives it up too. Once a peer has the same view from all
 * who are in it, it holds every input that any of them has or can still get, so the last of those
 * ends the tenure. If another peer goes meanwhile, the views change and the exchange starts again.
 * Views also carry the ends that are settled, for those who could not finish the first exchange.
 */
#include "base/random.h"
#include "net/peer.h"

static void view_changed(simctl_net *net)
{
    net->status.seats = 0;
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        if (net->seats[seat].state == SEAT_TAKEN) net->status.seats |= 1u << seat;
        net->links[seat].owes_view = net->links[seat].is_open && !net_is_star(net);
    }
}

bool net_seat_is_free(const simctl_net *net, uint32_t seat)
{
    const struct net_seat *place = &net->seats[seat];
    if (seat >= net->status.players || place->state != SEAT_EMPTY) return false;
    if (!net->is_seated) return seat != net->status.seat;
    return net->confirmed > (net_is_star(net) ? place->free_tick : place->now.last);
}

bool net_seat_take(simctl_net *net, uint32_t seat, uint64_t key, const simctl_net_address *address,
                   uint64_t first)
{
    struct net_seat *place = &net->seats[seat];
    if (!net_seat_allocate(net, place)) return false;
    place->state = SEAT_TAKEN;
    place->reason = SIMCTL_NET_DROPPED;
    place->now.life = ++net->lives;
    place->now.first = first;
    place->now.last = net_is_star(net) ? 0 : most_of(first - 1, net->confirmed);
    place->used = 0;
    place->key = key;
    place->address = *address;
    view_changed(net);
    return true;
}

uint64_t net_seat_key(const simctl_net *net, uint64_t nonce)
{
    return random_stream(nonce, random_stream(net->history, net->lives));
}

void net_seat_announce(simctl_net *net, uint32_t seat)
{
    uint64_t first = most_of(1, net_match_tick(net, net->seats[seat].now.first));
    net_tell(net, (simctl_net_event){.kind = SIMCTL_NET_JOINED, .seat = seat, .tick = first});
}

void net_seat_vacate(simctl_net *net, uint32_t seat, uint64_t last)
{
    net->seats[seat].state = SEAT_EMPTY;
    view_changed(net);
    net_tell(net, (simctl_net_event){.kind = SIMCTL_NET_LEFT,
                                     .seat = seat,
                                     .value = net->seats[seat].reason,
                                     .tick = net_match_tick(net, last)});
}

void net_seat_drop(simctl_net *net, uint32_t seat, uint32_t reason)
{
    if (net->seats[seat].state != SEAT_TAKEN) return;
    net_link_close(net, seat);
    net->seats[seat].state = SEAT_LEAVING;
    net->seats[seat].reason = reason;
    view_changed(net);
    if (net_is_over(net)) return;
    if (net_is_star(net) && net->is_host)
        net_host_drop(net, seat);
    else if (seat == net->sponsor && (net_is_star(net) || !net->has_state))
        net_quit(net, SIMCTL_NET_HOST_GONE);
}

static void close_tenure(simctl_net *net, uint32_t seat, uint64_t last)
{
    struct net_seat *place = &net->seats[seat];
    place->now.last = last;
    place->closed = place->now;
    net_seat_vacate(net, seat, last);
}

void net_view_send(simctl_net *net, uint32_t to)
{
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        const struct net_seat *place = &net->seats[seat];
        net_input_relay(net, to, seat, place->closed);
        if (place->state == SEAT_LEAVING) net_input_relay(net, to, seat, place->now);
    }
    struct buffer *record = net_scratch(&net->record);
    put_number(record, net->lives);
    buffer_put_u8(record, (uint8_t)net->status.seats);
    for (uint32_t seat = 0; seat < net->status.players; seat++) {
        put_number(record, net->seats[seat].closed.life);
        put_number(record, net->seats[seat].closed.last);
    }
    net_stream_put(&net->links[to].urgent, RECORD_VIEW, record->data, record->size);
    net->links[to].owes_view = false;
}

bool net_view_take(simctl_net *net, uint32_t from, struct cursor *record)
{
    struct net_link *link = &net->links[from];
    uint64_t lives = cursor_number(record);
    uint32_t seats = cursor_u8(record);
    if (record->overrun || !(seats >> from & 1) || !(seats >> net->status.seat & 1)) return false;
    /* It could make nothing of what it was told about peers that it did not know yet. */
    if (link->has_view && lives > link->view_lives) link->owes_view = true;
    link->has_view = true;
    link->view_lives = lives;
    link->view_seats = seats;
    for (uint32_t seat = 0; seat < net->status.players; seat++) {
        const struct net_seat *place = &net->seats[seat];
        bool is_closed = cursor_number(record) == place->now.life;
        uint64_t last = cursor_number(record);
        if (record->overrun) return false;
        if (place->state == SEAT_EMPTY || place->now.life > lives) continue;
        if (is_closed && (seat == from || seat == net->status.seat || last > place->now.last))
            return false;
        if (is_closed || !(seats >> seat & 1)) net_seat_drop(net, seat, SIMCTL_NET_DROPPED);
        if (is_closed) close_tenure(net, seat, last);
    }
    return true;
}

/* A joiner counts no input until it has everybody's view, since the others may have settled a
 * tenure's end before they knew of it. */
static void introduce(simctl_net *net)
{
    FOR_EACH_LINK (seat, net)
        if (!net->links[seat].has_view) return;
    net->is_introduced = true;
    FOR_EACH_LINK (seat, net) net->seats[seat].now.last = net->links[seat].input_tick;
}

void net_roster_settle(simctl_net *net)
{
    if (!net->is_seated || net_is_star(net)) return;
    if (!net->is_introduced) introduce(net);
    FOR_EACH_LINK (seat, net) {
        const struct net_link *link = &net->links[seat];
        if (!link->has_view || link->view_lives != net->lives ||
            link->view_seats != net->status.seats)
            return;
    }
    for (uint32_t seat = 0; seat < SEATS; seat++)
        if (net->seats[seat].state == SEAT_LEAVING)
            close_tenure(net, seat, net->seats[seat].now.last);
}
