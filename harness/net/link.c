/* The packets between two seated peers.
 *
 * After its first byte a packet has: a sequence number; the sender's clock and an echo of the
 * receiver's; the sender's phase, confirmed tick, prediction depth and advantage; under snapshot,
 * the last state it has; a share of each stream, with the position that it wants next and what it
 * holds beyond; perhaps a piece of a snapshot; and a checksum, seeded with the keys of both seats.
 */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/random.h"
#include "net/peer.h"

enum {
    IDLE_MS = 200,
    BURST_PACKETS = 32,
    QUEUED_MS = 50,  /* of a round trip, beyond what jitter explains */
    RISE_MS = 10000, /* in which a route that has become longer is taken for what it is */
    SETTLING_PACKETS = 8,
    SEEN_BITS = 64,
    SHORTEST_PACKET = CHECKSUM_SIZE + 2,
    RECEIVED_AT_ONCE = 4096, /* so that a flood cannot hold up a frame for ever */
    ADVANTAGE_BIAS = 128,
    NO_ADVANTAGE = 0, /* from a joiner that is still catching up, and is not to be waited for */
    LONGEST_ROUND_TRIP_MS = 30000
};

void net_link_open(simctl_net *net, uint32_t seat)
{
    struct net_link *link = &net->links[seat];
    const struct net_tenure *own = &net->seats[net->status.seat].now;
    *link = (struct net_link){.is_open = true,
                              .owes_packet = true,
                              .heard_ms = net->now_ms,
                              .state_acked_ms = net->now_ms,
                              .phase = net_phase(net),
                              .confirmed = net->confirmed,
                              .hash_tick = net->confirmed,
                              .input_tick = net->seats[seat].now.last};
    if (net_is_star(net)) return;
    link->hashes = calloc((size_t)net->ring, sizeof *link->hashes);
    if (!link->hashes) {
        link->is_open = false;
        net_quit(net, SIMCTL_NET_NO_MEMORY);
        return;
    }
    link->owes_view = true;
    for (uint64_t tick = most_of(net->confirmed + 1, own->first); tick <= own->last; tick++)
        net_input_send(net, seat, tick);
}

void net_link_close(simctl_net *net, uint32_t seat)
{
    struct net_link *link = &net->links[seat];
    net_stream_free(&link->urgent);
    net_stream_free(&link->bulk);
    buffer_free(&link->welcome);
    buffer_free(&link->order);
    buffer_free(&link->pieces);
    for (int i = 0; i < KEPT_STATES; i++) buffer_free(&link->states[i]);
    free(link->hashes);
    memset(link, 0, sizeof *link);
}

void net_transmit(simctl_net *net, const simctl_net_address *to, uint64_t key)
{
    struct buffer *packet = &net->packet;
    if (packet->failed) return;
    buffer_put_u64(packet, hash_bytes_seeded(packet->data, packet->size, key));
    net->status.packets_sent++;
    net->status.bytes_sent += packet->size;
    if (to)
        net->transport.send(net->transport.context, to, packet->data, packet->size);
    else
        net->transport.broadcast(net->transport.context, packet->data, packet->size);
}

static uint64_t link_key(const simctl_net *net, uint32_t from, uint32_t to)
{
    return random_stream(net->seats[from].key, net->seats[to].key);
}

static void put_u16(struct buffer *packet, uint64_t value)
{
    const uint8_t bytes[] = {(uint8_t)value, (uint8_t)(value >> 8)};
    buffer_append(packet, bytes, sizeof bytes);
}

static uint16_t cursor_u16(struct cursor *packet)
{
    const uint8_t *bytes = cursor_take(packet, 2);
    if (!bytes) return 0;
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static void send_packet(simctl_net *net, uint32_t seat, bool all, const struct buffer *piece)
{
    struct net_link *link = &net->links[seat];
    struct buffer *packet = net_scratch(&net->packet);
    unsigned kind = link->heard ? PACKET_LINKED : PACKET_FIRST;
    buffer_put_u8(packet, (uint8_t)(kind * SEATS + net->status.seat));
    put_number(packet, ++link->sequence);
    put_u16(packet, net->now_ms);
    put_u16(packet, link->echo + (net->now_ms - link->echo_ms));
    put_number(packet, net_phase(net));
    put_number(packet, net->confirmed);
    put_number(packet, net->head - net->confirmed);
    buffer_put_u8(packet,
                  net_is_joining(net) ? NO_ADVANTAGE : (uint8_t)(link->advantage + ADVANTAGE_BIAS));
    if (net_is_star(net)) put_number(packet, net->is_host ? 0 : link->state_acked);

    size_t room = net->def.mtu - HEADER_ROOM - (piece ? piece->size : 0);
    size_t before = packet->size;
    net_stream_write(&link->urgent, packet, room, all);
    room -= (size_t)least_of(room, packet->size - before);
    net_stream_write(&link->bulk, packet, room, false);
    if (piece) buffer_append(packet, piece->data, piece->size);
    net_transmit(net, &net->seats[seat].address, link_key(net, net->status.seat, seat));
    link->sent_ms = net->now_ms;
    link->owes_packet = false;
}

void net_link_send_piece(simctl_net *net, uint32_t seat, const struct buffer *piece)
{
    send_packet(net, seat, true, piece);
}

static uint64_t tick_ms(const simctl_net *net)
{
    return (uint64_t)(1000 / net->def.tick_rate) + 1;
}

void net_link_flush(simctl_net *net, uint32_t seat)
{
    struct net_link *link = &net->links[seat];
    double round_trip_ms = link->facts.round_trip_ms > 0 ? link->facts.round_trip_ms : IDLE_MS;
    const struct net_route route = {(uint64_t)round_trip_ms, tick_ms(net),
                                    link->facts.round_trip_ms >
                                        1.25 * link->least_round_trip_ms + QUEUED_MS};
    if (link->owes_view && !net_is_over(net)) net_view_send(net, seat);
    if (link->urgent.out.failed || link->bulk.out.failed || link->urgent.in.failed ||
        link->bulk.in.failed)
        net_quit(net, SIMCTL_NET_NO_MEMORY);
    net_stream_retry(&link->urgent, net->now_ms, &route);
    net_stream_retry(&link->bulk, net->now_ms, &route);
    send_packet(net, seat, true, NULL);
    for (int i = 1; i < BURST_PACKETS; i++) {
        if (!net_stream_is_due(&link->urgent) && !net_stream_is_due(&link->bulk)) break;
        send_packet(net, seat, false, NULL);
    }
}

static uint64_t allowed_silence_ms(const simctl_net *net, const struct net_link *link)
{
    if (link->phase < (net_phase(net) | 1))
        return most_of(net->def.load_timeout_ms, net->def.timeout_ms);
    /* Two peers learn of a join at different times, which a third one's leaving can draw out. */
    return (link->heard ? 1 : 2) * (uint64_t)net->def.timeout_ms;
}

static bool is_silent(const simctl_net *net, uint32_t seat, uint64_t share)
{
    const struct net_link *link = &net->links[seat];
    return net->now_ms - link->heard_ms > allowed_silence_ms(net, link) / share;
}

/* All who are nearly overdue go together. A peer that has gone deaf would otherwise get others to
 * drop the first one that it missed. */
static void drop_silent(simctl_net *net)
{
    bool any = false;
    FOR_EACH_LINK (seat, net) any |= is_silent(net, seat, 1);
    if (!any || net_is_over(net)) return;
    if (net->is_late && !net->is_introduced) {
        net_quit(net, SIMCTL_NET_TIMED_OUT);
        return;
    }
    FOR_EACH_LINK (seat, net)
        if (is_silent(net, seat, net_is_star(net) ? 1 : 2))
            net_seat_drop(net, seat, SIMCTL_NET_TIMED_OUT);
}

void net_links_tend(simctl_net *net)
{
    drop_silent(net);
    FOR_EACH_LINK (seat, net) {
        const struct net_link *link = &net->links[seat];
        bool has_news = net_link_has_news(link);
        bool sends_anyway = net->status.state == SIMCTL_NET_PLAYING;
        uint64_t wait_ms = least_of(IDLE_MS, net->def.timeout_ms / 8);
        if (has_news || link->owes_packet || link->owes_view)
            wait_ms = least_of(wait_ms,
                               sends_anyway ? (has_news ? 2 : 4) * tick_ms(net) : tick_ms(net) / 2);
        if (link->sequence == 0 || net->now_ms - link->sent_ms >= wait_ms)
            net_link_flush(net, seat);
    }
}

/* Returns whether the packet is to be used. */
static bool take_sequence(simctl_net *net, struct net_link *link, uint64_t sequence)
{
    if (sequence > link->newest) {
        uint64_t step = sequence - link->newest;
        link->seen = (step < SEEN_BITS ? link->seen << step : 0) | 1;
        link->newest = sequence;
    } else if (link->newest - sequence >= SEEN_BITS || sequence == 0) {
        net->status.stale_packets++;
        return false;
    } else if (link->seen >> (link->newest - sequence) & 1) {
        net->status.duplicate_packets++;
        return false;
    }
    link->seen |= (uint64_t)1 << (link->newest - sequence);
    link->facts.packets_missed = link->newest - ++link->facts.packets_received;
    return true;
}

static void take_round_trip(const simctl_net *net, struct net_link *link, uint16_t echo)
{
    double *smoothed = &link->facts.round_trip_ms;
    uint16_t sample_ms = (uint16_t)(net->now_ms - echo);
    if (sample_ms > LONGEST_ROUND_TRIP_MS) return;
    *smoothed = *smoothed > 0 ? *smoothed + (sample_ms - *smoothed) / 8 : sample_ms;
    double *least = &link->least_round_trip_ms;
    if (*least == 0 || *smoothed < *least || link->facts.packets_received < SETTLING_PACKETS)
        *least = *smoothed;
    *least +=
        (*smoothed - *least) * (double)least_of(net->now_ms - link->echo_ms, RISE_MS) / RISE_MS;
}

/* Each side sees itself ahead by the latency, plus or minus its true lead. */
static void take_advantage(const simctl_net *net, struct net_link *link, int theirs)
{
    uint64_t limit = ADVANTAGE_BIAS - 1;
    link->advantage = net->head >= link->head ? (int)least_of(net->head - link->head, limit)
                                              : -(int)least_of(link->head - net->head, limit);
    if (theirs == NO_ADVANTAGE - ADVANTAGE_BIAS || net_is_joining(net)) return;
    link->lead_sum += (link->advantage - theirs) / 2.0;
    link->lead_count++;
}

/* Returns false if it is malformed. */
static bool take_linked(simctl_net *net, uint32_t seat, unsigned kind,
                        const simctl_net_address *from, struct cursor *packet)
{
    struct net_link *link = &net->links[seat];
    uint64_t sequence = cursor_number(packet);
    uint16_t clock = cursor_u16(packet);
    uint16_t echo = cursor_u16(packet);
    uint64_t phase = cursor_number(packet);
    uint64_t confirmed = cursor_number(packet);
    uint64_t depth = cursor_number(packet);
    int advantage = cursor_u8(packet) - ADVANTAGE_BIAS;
    uint64_t state = net_is_star(net) ? cursor_number(packet) : 0;
    if (packet->overrun || depth > net->ring || state > link->state_sent ||
        (!net_is_star(net) && confirmed > net->confirmed + net->ring))
        return false;
    if (!take_sequence(net, link, sequence)) return true;
    link->heard = link->owes_packet = true;
    link->heard_ms = net->now_ms;
    if (sequence == link->newest) {
        net->seats[seat].address = *from;
        if (kind == PACKET_LINKED) take_round_trip(net, link, echo);
        link->echo = clock;
        link->echo_ms = net->now_ms;
        link->phase = phase;
        link->confirmed = confirmed;
        link->head = confirmed + depth;
        if (net->is_started && phase == net_phase(net)) take_advantage(net, link, advantage);
    }
    if (state > link->state_acked) {
        link->state_acked = state;
        link->state_acked_ms = net->now_ms;
    }
    if (!net_stream_read(&link->urgent, packet, net->now_ms) ||
        !net_stream_read(&link->bulk, packet, net->now_ms))
        return false;
    net_take_records(net, seat);
    if (packet->left == 0 || !link->is_open || net_is_over(net)) return true;
    return net_is_star(net) && !net->is_host && net_client_take_piece(net, packet);
}

static void take_packet(simctl_net *net, const simctl_net_address *from, const uint8_t *data,
                        size_t size)
{
    simctl_net_status *status = &net->status;
    if (size < SHORTEST_PACKET) {
        status->short_packets++;
        return;
    }
    size -= CHECKSUM_SIZE;
    unsigned kind = data[0] / SEATS;
    uint32_t seat = data[0] % SEATS;
    bool is_linked = kind == PACKET_FIRST || kind == PACKET_LINKED;
    uint64_t key = is_linked ? link_key(net, seat, status->seat) : 0;
    struct cursor packet = {data + 1, size - 1, false};
    bool is_sound = hash_bytes_seeded(data, size, key) == load_u64(data + size);
    /* A sender that has gone, or is not known yet, is out of its time rather than at fault. */
    if (is_linked && !net->links[seat].is_open)
        status->stale_packets++;
    else if (!is_sound || !(is_linked ? take_linked(net, seat, kind, from, &packet)
                                      : net_handshake_take(net, kind, from, &packet)))
        status->garbage_packets++;
}

void net_receive(simctl_net *net)
{
    uint8_t data[MOST_MTU];
    for (int i = 0; i < RECEIVED_AT_ONCE; i++) {
        simctl_net_address from = {{0}};
        size_t size = sizeof data;
        if (!net->transport.receive(net->transport.context, &from, data, &size)) return;
        net->status.packets_received++;
        net->status.bytes_received += size;
        take_packet(net, &from, data, (size_t)least_of(size, sizeof data));
    }
}
