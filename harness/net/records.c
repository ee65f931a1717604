/* Hands each record to the part that it is for, and carries the game's own messages. */
#include "base/limits.h"
#include "net/peer.h"

enum { QUEUED_MESSAGE_BYTES = 1 << 20, EVERYONE = SEATS };

/* The links that a message from `from` goes out on, as bits. */
static uint32_t routes_to(const simctl_net *net, uint32_t from, uint32_t to)
{
    uint32_t routes = 0;
    bool via_host = net_is_star(net) && !net->is_host;
    FOR_EACH_LINK (seat, net)
        if (seat != from && (via_host || to == EVERYONE || to == seat)) routes |= 1u << seat;
    return routes;
}

static void put_message(simctl_net *net, uint32_t routes, const uint8_t *data, size_t size)
{
    FOR_EACH_LINK (seat, net)
        if (routes >> seat & 1) net_stream_put(&net->links[seat].bulk, RECORD_MESSAGE, data, size);
}

/* A state that is on its way does not count against the messages behind it. */
static bool is_jammed(const struct net_link *link)
{
    uint64_t ahead = most_of(link->state_end, link->bulk.acked) - link->bulk.acked;
    return net_stream_unacked(&link->bulk) - ahead > QUEUED_MESSAGE_BYTES;
}

bool simctl_net_send(simctl_net *net, uint32_t seat, uint32_t type, const void *data, size_t size)
{
    uint32_t own = net->status.seat;
    bool is_there = seat < SEATS && seat != own && net->status.seats >> seat & 1;
    if (!net->is_seated || net_is_over(net) || size > SIMCTL_NET_MAX_MESSAGE ||
        (seat != SIMCTL_NET_ALL && !is_there))
        return false;
    uint32_t to = is_there ? seat : EVERYONE;
    uint32_t routes = routes_to(net, own, to);
    FOR_EACH_LINK (other, net)
        if (routes >> other & 1 && is_jammed(&net->links[other])) return false;
    struct buffer *message = net_scratch(&net->message);
    buffer_put_u8(message, (uint8_t)own);
    buffer_put_u8(message, (uint8_t)to);
    put_number(message, type);
    buffer_append(message, data, size);
    if (!message->failed) put_message(net, routes, message->data, message->size);
    return !message->failed;
}

static bool take_message(simctl_net *net, uint32_t sender, struct cursor *record)
{
    struct cursor whole = *record;
    uint32_t from = cursor_u8(record);
    uint32_t to = cursor_u8(record);
    uint64_t type = cursor_number(record);
    bool is_relayed = net_is_star(net) && !net->is_host;
    if (record->overrun || from >= net->status.players || (from != sender && !is_relayed) ||
        to > EVERYONE || type > UINT32_MAX || record->left > SIMCTL_NET_MAX_MESSAGE)
        return false;
    if (net_is_star(net) && net->is_host)
        put_message(net, routes_to(net, from, to), whole.at, whole.left);
    if (to == EVERYONE || to == net->status.seat)
        net_tell(net, (simctl_net_event){.kind = SIMCTL_NET_MESSAGE,
                                         .seat = from,
                                         .value = (uint32_t)type,
                                         .data = record->at,
                                         .size = record->left});
    return true;
}

/* Returns false if it is malformed, or has no place in this protocol. */
static bool take_record(simctl_net *net, uint32_t from, unsigned kind, struct cursor *record)
{
    bool is_mesh = !net_is_star(net);
    if (kind == RECORD_GOODBYE) {
        /* One last packet tells it that it was heard. */
        net_link_flush(net, from);
        net_seat_drop(net, from, SIMCTL_NET_QUIT);
        return true;
    }
    if (net_is_over(net)) return true;
    if (kind == RECORD_MESSAGE) return take_message(net, from, record);
    if (!is_mesh && !net->is_host) return net_client_take(net, kind, record);
    switch (kind) {
    case RECORD_INPUT:
    case RECORD_SAME_INPUT:
    case RECORD_INPUT_MATCH:
    case RECORD_ORDER: return net_input_take(net, from, kind, record);
    case RECORD_RELAY: return is_mesh && net_input_take_relay(net, from, record);
    case RECORD_VIEW: return is_mesh && net_view_take(net, from, record);
    case RECORD_HASH: return is_mesh && net_mesh_take_hash(net, from, record);
    case RECORD_STATE: return is_mesh && net_mesh_take_state(net, from, record);
    default: return false;
    }
}

void net_take_records(simctl_net *net, uint32_t seat)
{
    struct net_link *link = &net->links[seat];
    struct cursor record;
    unsigned kind = 0;
    bool is_sound = true;
    while (is_sound && link->is_open &&
           (net_stream_take(&link->bulk, &kind, &record) ||
            net_stream_take(&link->urgent, &kind, &record)))
        is_sound = take_record(net, seat, kind, &record);
    /* Only a state is large, and only the peer that let this one in sends any. */
    uint64_t largest = seat == net->sponsor ? 2 * (uint64_t)MAX_STATE_SIZE : 2 * MAX_INPUT_SIZE;
    if (is_sound && net_stream_backlog(&link->urgent) <= 2 * MAX_INPUT_SIZE &&
        net_stream_backlog(&link->bulk) <= largest)
        return;
    net->status.garbage_packets++;
    net_seat_drop(net, seat, SIMCTL_NET_MISBEHAVED);
}
