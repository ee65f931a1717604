/* Each seat's recent inputs, and the records that carry them. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "net/peer.h"

bool net_seat_allocate(simctl_net *net, struct net_seat *seat)
{
    if (!seat->slots) seat->slots = calloc((size_t)net->ring, sizeof *seat->slots);
    if (!seat->bytes) seat->bytes = calloc((size_t)net->ring, (size_t)net->stride);
    if (!seat->slots || !seat->bytes) net_quit(net, SIMCTL_NET_NO_MEMORY);
    return seat->slots && seat->bytes;
}

void net_seat_free(const simctl_net *net, struct net_seat *seat)
{
    for (uint64_t i = 0; seat->slots && i < net->ring; i++)
        if (seat->slots[i].order.data) buffer_free(&seat->slots[i].order);
    free(seat->slots);
    free(seat->bytes);
    buffer_free(&seat->shown);
}

struct net_slot *net_slot(const simctl_net *net, uint32_t seat, uint64_t tick)
{
    return &net->seats[seat].slots[tick & (net->ring - 1)];
}

static uint8_t *slot_bytes(const simctl_net *net, uint32_t seat, uint64_t tick)
{
    return net->seats[seat].bytes + (tick & (net->ring - 1)) * net->stride;
}

simctl_input net_blank_input(const simctl_net *net, bool absent)
{
    return (simctl_input){.data = net->blank,
                          .size = net->def.variable_input ? 0 : net->def.input_size,
                          .absent = absent};
}

simctl_input net_slot_input(const simctl_net *net, uint32_t seat, uint64_t tick)
{
    const struct net_slot *slot = net_slot(net, seat, tick);
    if (slot->tick != tick || slot->match != net->status.match) return net_blank_input(net, false);
    return (simctl_input){.data = slot_bytes(net, seat, tick), .size = slot->size};
}

static bool is_input_size(const simctl_net *net, size_t size)
{
    return net->def.variable_input ? size <= net->def.input_size : size == net->def.input_size;
}

static void store(simctl_net *net, uint32_t seat, uint64_t tick, uint32_t match,
                  struct cursor input, struct cursor order)
{
    struct net_slot *slot = net_slot(net, seat, tick);
    uint8_t *bytes = slot_bytes(net, seat, tick);
    if (input.left > 0) memcpy(bytes, input.at, input.left);
    /* What an older input left behind would differ between peers. */
    if (slot->size > input.left) memset(bytes + input.left, 0, slot->size - input.left);
    slot->tick = tick;
    slot->match = match;
    slot->size = (uint32_t)input.left;
    slot->digest = hash_bytes(bytes, input.left);
    slot->order.size = 0;
    if (order.left > 0 && !buffer_append(&slot->order, order.at, order.left))
        net_quit(net, SIMCTL_NET_NO_MEMORY);
}

void net_input_make(simctl_net *net, uint64_t game_tick, const struct buffer *order)
{
    uint32_t own = net->status.seat;
    size_t size = 0;
    memset(net->local, 0, net->def.input_size);
    if (game_tick > 0) size = net->game.input(net->game.context, game_tick, net->local);
    if (!is_input_size(net, size)) size = net->def.input_size;
    uint64_t tick = ++net->seats[own].now.last;
    store(net, own, tick, net->status.match, (struct cursor){net->local, size, false},
          (struct cursor){order ? order->data : NULL, order ? order->size : 0, false});
    if (net_is_star(net) && net->is_host) return;
    FOR_EACH_LINK (seat, net) net_input_send(net, seat, tick);
}

void net_input_send(simctl_net *net, uint32_t to, uint64_t tick)
{
    struct net_link *link = &net->links[to];
    uint32_t own = net->status.seat;
    const struct net_slot *slot = net_slot(net, own, tick);
    const uint8_t *bytes = slot_bytes(net, own, tick);
    bool is_same = link->sent_match != 0 && net_slot(net, own, tick - 1)->size == slot->size &&
                   memcmp(slot_bytes(net, own, tick - 1), bytes, slot->size) == 0;
    if (link->sent_match != slot->match) {
        uint8_t match[4];
        store_u32(match, link->sent_match = slot->match);
        net_stream_put(&link->urgent, RECORD_INPUT_MATCH, match, sizeof match);
    }
    if (slot->order.size > 0)
        net_stream_put(&link->urgent, RECORD_ORDER, slot->order.data, slot->order.size);
    net_stream_put(&link->urgent, is_same ? RECORD_SAME_INPUT : RECORD_INPUT, bytes,
                   is_same ? 0 : slot->size);
}

bool net_input_take(simctl_net *net, uint32_t from, unsigned kind, struct cursor *record)
{
    struct net_link *link = &net->links[from];
    struct net_seat *seat = &net->seats[from];
    if (kind == RECORD_INPUT_MATCH) {
        link->input_match = cursor_u32(record);
        return !record->overrun;
    }
    if (kind == RECORD_ORDER)
        return record->left <= ORDER_SIZE_MAX &&
               buffer_append(net_scratch(&link->order), record->at, record->left);

    uint64_t tick = link->input_tick + 1;
    const struct net_slot *before = net_slot(net, from, tick - 1);
    if (kind == RECORD_SAME_INPUT) {
        if (before->tick != tick - 1) return false;
        *record = (struct cursor){slot_bytes(net, from, tick - 1), before->size, false};
    }
    uint64_t oldest = net_is_star(net) ? seat->used : net->confirmed;
    if (!is_input_size(net, record->left) || tick >= oldest + net->ring) return false;
    store(net, from, tick, link->input_match, *record,
          (struct cursor){link->order.data, link->order.size, false});
    link->order.size = 0;
    link->input_tick = tick;
    if (net->is_introduced) seat->now.last = tick;
    return true;
}

void net_input_relay(simctl_net *net, uint32_t to, uint32_t seat, struct net_tenure tenure)
{
    struct net_link *link = &net->links[to];
    uint64_t oldest = tenure.last > net->ring ? tenure.last - net->ring : 0;
    uint64_t tick = most_of(most_of(link->confirmed, oldest) + 1, tenure.first);
    for (; tenure.life > 0 && tick <= tenure.last; tick++) {
        const struct net_slot *slot = net_slot(net, seat, tick);
        if (slot->tick != tick) continue;
        struct buffer *record = net_scratch(&net->record);
        buffer_put_u8(record, (uint8_t)seat);
        put_number(record, tenure.life);
        put_number(record, tick);
        put_number(record, slot->match);
        put_sized(record, slot->order.data, slot->order.size);
        buffer_append(record, slot_bytes(net, seat, tick), slot->size);
        net_stream_put(&link->urgent, RECORD_RELAY, record->data, record->size);
    }
}

bool net_input_take_relay(simctl_net *net, uint32_t from, struct cursor *record)
{
    uint32_t index = cursor_u8(record);
    uint64_t life = cursor_number(record);
    uint64_t tick = cursor_number(record);
    uint64_t match = cursor_number(record);
    struct cursor order = cursor_sized(record);
    if (record->overrun || index >= net->status.players || order.left > ORDER_SIZE_MAX ||
        !is_input_size(net, record->left))
        return false;
    struct net_seat *seat = &net->seats[index];
    if (seat->now.life != life || seat->state == SEAT_EMPTY) return true;
    if (index == from || index == net->status.seat) return false;
    net_seat_drop(net, index, SIMCTL_NET_DROPPED);
    if (tick != seat->now.last + 1) return true;
    if (tick >= net->confirmed + net->ring) return false;
    store(net, index, tick, (uint32_t)match, *record, order);
    seat->now.last = tick;
    return true;
}
