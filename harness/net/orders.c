/* What a mesh decides by writing it into the log of inputs: admissions, and the next match. */
#include <string.h>

#include "net/delta.h"
#include "net/peer.h"

const struct buffer *net_order_next(simctl_net *net)
{
    struct buffer *order = net_scratch(&net->order);
    if (net->next_match.size > 0) {
        buffer_append(order, net->next_match.data, net->next_match.size);
        net->next_match.size = 0;
        return order;
    }
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        struct net_guest *guest = &net->guests[seat];
        if (!guest->is_ready || guest->is_ordered || !net_seat_is_free(net, seat)) continue;
        guest->is_ordered = true;
        buffer_put_u8(order, ORDER_ADMIT);
        buffer_put_u8(order, (uint8_t)seat);
        buffer_put_u64(order, guest->nonce);
        buffer_append(order, guest->address.bytes, sizeof guest->address.bytes);
        return order;
    }
    return NULL;
}

static void send_state(simctl_net *net, uint32_t seat)
{
    const struct buffer nothing = {0};
    struct buffer state = {0};
    struct net_link *link = &net->links[seat];
    if (net_save(net, &state, true)) {
        net_delta_encode(&nothing, &state, net_scratch(&net->record));
        net_stream_put(&link->bulk, RECORD_STATE, net->record.data, net->record.size);
        link->state_end = link->bulk.acked + net_stream_unacked(&link->bulk);
    }
    buffer_free(&state);
}

/* The joiner's first input is due a second later, so that the match can go on while it loads the
 * state and catches up. */
static bool admit(simctl_net *net, uint32_t sponsor, struct cursor *order)
{
    simctl_net_address address;
    uint32_t seat = cursor_u8(order);
    uint64_t nonce = cursor_u64(order);
    const uint8_t *bytes = cursor_take(order, sizeof address.bytes);
    if (!bytes || seat >= SEATS || !net_seat_is_free(net, seat)) return false;
    memcpy(address.bytes, bytes, sizeof address.bytes);
    uint64_t first = net->confirmed + 1 + (uint64_t)net->def.tick_rate;
    if (!net_seat_take(net, seat, net_seat_key(net, nonce), &address, first)) return false;
    net_link_open(net, seat);
    net->guests[seat] = (struct net_guest){0};
    if (sponsor == net->status.seat && !net_is_over(net)) {
        net_welcome(net, seat, nonce);
        send_state(net, seat);
    }
    net_seat_announce(net, seat);
    return true;
}

static bool begin_next_match(simctl_net *net, struct cursor *order)
{
    uint64_t content = cursor_u64(order);
    if (order->overrun || order->left > SIMCTL_NET_MAX_SETUP) return false;
    net_set_match(net, net->status.match + 1, content, *order);
    return true;
}

/* Of a tick's orders only the first that works is carried out. */
void net_orders_run(simctl_net *net)
{
    bool is_done = false;
    uint32_t match = net->status.match;
    for (uint32_t seat = 0; seat < net->status.players; seat++) {
        if (net->inputs[seat].absent) continue;
        const struct net_slot *slot = net_slot(net, seat, net->confirmed);
        if (slot->order.size == 0 || slot->match != match) continue;
        struct cursor order = {slot->order.data, slot->order.size, false};
        bool is_admission = cursor_u8(&order) == ORDER_ADMIT;
        bool is_own = seat == net->status.seat;
        if (is_own && is_admission) net->guests[slot->order.data[1]].is_ordered = false;
        if (!is_done)
            is_done = is_admission ? admit(net, seat, &order) : begin_next_match(net, &order);
        else if (is_own && !is_admission && net->status.match == match)
            buffer_append(net_scratch(&net->next_match), slot->order.data, slot->order.size);
    }
}
