/* The snapshot protocol's host: it runs the match on whatever has arrived, and sends the state. */
#include "net/delta.h"
#include "net/peer.h"

enum {
    TRIM_TICKS = 32,   /* how often a queue of inputs that never runs dry is shortened */
    MOST_WAITING = 12, /* a longer queue is cut at once */
    UNHEARD_MS = 1000, /* with no snapshot acknowledged for this long, one goes by the stream */
    PIECE_HEAD_SIZE = 32
};

static void tell_clients(simctl_net *net, uint32_t seat, bool joins, uint64_t tick)
{
    struct buffer *record = net_scratch(&net->record);
    buffer_put_u8(record, (uint8_t)seat);
    buffer_put_u8(record, joins ? 0 : (uint8_t)net->seats[seat].reason);
    put_number(record, tick);
    FOR_EACH_LINK (other, net)
        if (other != seat)
            net_stream_put(&net->links[other].urgent, RECORD_SEAT, record->data, record->size);
}

void net_host_drop(simctl_net *net, uint32_t seat)
{
    net->seats[seat].free_tick = net->confirmed;
    tell_clients(net, seat, false, net->confirmed);
    net_seat_vacate(net, seat, net->confirmed);
}

static void admit_guests(simctl_net *net)
{
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        struct net_guest guest = net->guests[seat];
        if (!guest.is_ready || !net_seat_is_free(net, seat) ||
            !net_seat_take(net, seat, net_seat_key(net, guest.nonce), &guest.address,
                           net->confirmed + 1))
            continue;
        net->guests[seat] = (struct net_guest){0};
        net_link_open(net, seat);
        net_welcome(net, seat, guest.nonce);
        tell_clients(net, seat, true, net->confirmed + 1);
        net_seat_announce(net, seat);
    }
}

/* A queue is delay that the player feels, so what it does not need against jitter is skipped. A
 * command never is. */
static void trim_queue(simctl_net *net, uint32_t seat)
{
    struct net_seat *place = &net->seats[seat];
    uint64_t waiting = place->now.last - place->used;
    uint64_t excess = waiting > MOST_WAITING ? waiting - MOST_WAITING / 2 : 0;
    place->least_waiting = least_of(place->least_waiting, waiting);
    if (net->confirmed % TRIM_TICKS == 0) {
        if (place->least_waiting > 2) excess = most_of(excess, place->least_waiting / 2);
        place->least_waiting = UINT64_MAX;
    }
    for (; excess > 0; excess--, place->used++)
        if (net->def.variable_input && net_slot_input(net, seat, place->used + 1).size > 0) break;
}

static simctl_input next_input(simctl_net *net, uint32_t seat)
{
    struct net_seat *place = &net->seats[seat];
    if (place->state != SEAT_TAKEN) return net_blank_input(net, true);
    trim_queue(net, seat);
    if (place->used < place->now.last)
        place->used++;
    else if (net->def.variable_input || place->used == 0)
        return net_blank_input(net, false);
    return net_slot_input(net, seat, place->used);
}

static void send_pieces(simctl_net *net, uint32_t seat, size_t piece_size)
{
    const struct buffer *whole = &net->record;
    for (size_t at = 0; at < whole->size; at += piece_size) {
        struct buffer *piece = net_scratch(&net->order);
        put_number(piece, net->links[seat].state_sent);
        put_number(piece, whole->size);
        put_number(piece, piece_size);
        put_number(piece, at / piece_size);
        buffer_append(piece, whole->data + at, (size_t)least_of(piece_size, whole->size - at));
        net_link_send_piece(net, seat, piece);
    }
}

static void write_snapshot(simctl_net *net, uint32_t seat)
{
    const struct buffer nothing = {0};
    const struct net_link *link = &net->links[seat];
    struct buffer *record = net_scratch(&net->record);
    put_number(record, link->state_sent);
    put_number(record, link->state_acked);
    put_number(record, net->status.match);
    put_number(record, net->confirmed);
    put_number(record, net->seats[seat].used);
    buffer_put_u64(record, net->last_hash);
    for (uint32_t other = 0; other < net->status.players; other++) {
        const simctl_input *input = &net->inputs[other];
        bool repeats = !input->absent && !net->def.variable_input && other != seat;
        buffer_put_u8(record, input->absent);
        put_sized(record, input->data, repeats ? input->size : 0);
    }
    net_delta_encode(link->state_acked ? &link->states[link->state_acked % KEPT_STATES] : &nothing,
                     &net->official, record);
}

/* Pieces are not sent again, since the next snapshot is better. But where all of them seldom
 * arrive, a snapshot goes by the stream, and no other follows until it is there. */
static void send_snapshot(simctl_net *net, uint32_t seat)
{
    struct net_link *link = &net->links[seat];
    if (!link->heard || link->state_acked < link->state_reliable) return;
    uint64_t number = ++link->state_sent;
    size_t piece_size = net->def.mtu - HEADER_ROOM - PIECE_HEAD_SIZE;
    double interval_ms = net->def.snapshot_ticks * 1000 / net->def.tick_rate;
    double unheard_ms = (double)(net->now_ms - link->state_acked_ms);
    write_snapshot(net, seat);
    if (!buffer_append(net_scratch(&link->states[number % KEPT_STATES]), net->official.data,
                       net->official.size))
        net_quit(net, SIMCTL_NET_NO_MEMORY);
    if (net->record.size <= piece_size * MOST_PIECES &&
        number - link->state_acked < KEPT_STATES - 1 && unheard_ms < UNHEARD_MS + 2 * interval_ms) {
        send_pieces(net, seat, piece_size);
        return;
    }
    link->state_reliable = number;
    net_stream_put(&link->bulk, RECORD_STATE, net->record.data, net->record.size);
    link->state_end = link->bulk.acked + net_stream_unacked(&link->bulk);
    net_link_flush(net, seat);
}

static void begin_next_match(simctl_net *net)
{
    struct cursor order = {net->next_match.data + 1, net->next_match.size - 1, false};
    struct buffer *record = net_scratch(&net->record);
    put_number(record, net->confirmed);
    buffer_append(record, order.at, order.left);
    FOR_EACH_LINK (seat, net)
        net_stream_put(&net->links[seat].urgent, RECORD_MATCH, record->data, record->size);
    uint64_t content = cursor_u64(&order);
    net_set_match(net, net->status.match + 1, content, order);
}

uint32_t net_host_advance(simctl_net *net)
{
    uint64_t tick = net_match_tick(net, net->confirmed + 1);
    admit_guests(net);
    net_input_make(net, tick, NULL);
    for (uint32_t seat = 0; seat < net->status.players; seat++)
        net->inputs[seat] = next_input(net, seat);
    net->game.tick(net->game.context, tick, net->inputs, true);
    net->head = ++net->confirmed;
    net_confirm_state(net);
    if (net->next_match.size > 0) {
        begin_next_match(net);
    } else if (tick % net->def.snapshot_ticks == 0 && net_save(net, &net->official, true)) {
        net->status.snapshots++;
        FOR_EACH_LINK (seat, net) send_snapshot(net, seat);
    }
    return SIMCTL_NET_RAN;
}
