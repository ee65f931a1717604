/* The snapshot protocol's client: it runs ahead of the host's last state on its own inputs. */
#include <string.h>

#include "net/delta.h"
#include "net/peer.h"

static bool take_shown_inputs(simctl_net *net, struct cursor *record, bool keep)
{
    for (uint32_t seat = 0; seat < net->status.players; seat++) {
        struct net_seat *place = &net->seats[seat];
        bool absent = cursor_u8(record);
        struct cursor input = cursor_sized(record);
        if (record->overrun || (input.left > 0 && input.left != net->def.input_size)) return false;
        if (!keep) continue;
        place->shown_absent = absent;
        buffer_append(net_scratch(&place->shown), input.at, input.left);
    }
    return true;
}

static bool take_snapshot(simctl_net *net, struct cursor *record)
{
    const struct buffer nothing = {0};
    struct net_link *link = &net->links[net->sponsor];
    struct net_seat *own = &net->seats[net->status.seat];
    uint64_t number = cursor_number(record);
    uint64_t base = cursor_number(record);
    uint64_t match = cursor_number(record);
    uint64_t tick = cursor_number(record);
    uint64_t used = cursor_number(record);
    uint64_t hash = cursor_u64(record);
    if (number <= link->state_acked) return true;
    bool is_current = match == net->status.match;
    if (base >= number || number - base >= KEPT_STATES || used > own->now.last ||
        used < own->used || (base > 0 && link->state_numbers[base % KEPT_STATES] != base) ||
        (is_current && (tick < net->confirmed || tick >> 62)) ||
        !take_shown_inputs(net, record, is_current) ||
        !net_delta_decode(base ? &link->states[base % KEPT_STATES] : &nothing, record,
                          &link->states[number % KEPT_STATES]))
        return false;
    link->state_acked = link->state_numbers[number % KEPT_STATES] = number;
    net->correction.is_new = is_current;
    if (!is_current) return true;
    net->has_state = true;
    net->correction.tick = tick;
    net->correction.hash = hash;
    own->used = used;
    return true;
}

bool net_client_take_piece(simctl_net *net, struct cursor *piece)
{
    struct net_link *link = &net->links[net->sponsor];
    uint64_t number = cursor_number(piece);
    uint64_t size = cursor_number(piece);
    uint64_t piece_size = cursor_number(piece);
    uint64_t index = cursor_number(piece);
    if (piece->overrun || piece_size > MOST_MTU || size > piece_size * MOST_PIECES ||
        index >= MOST_PIECES || index * piece_size >= size ||
        piece->left != least_of(piece_size, size - index * piece_size))
        return false;
    if (number < link->pieces_number || number <= link->state_acked) return true;
    if (number > link->pieces_number) {
        link->pieces_number = number;
        link->pieces_seen = 0;
        buffer_append_zeros(net_scratch(&link->pieces), (size_t)size);
    }
    if (link->pieces.size != size) return false;
    memcpy(link->pieces.data + index * piece_size, piece->at, piece->left);
    link->pieces_seen |= (uint64_t)1 << index;
    uint64_t count = (size + piece_size - 1) / piece_size;
    if (link->pieces_seen != ((uint64_t)1 << count) - 1) return true;
    return take_snapshot(net, &(struct cursor){link->pieces.data, link->pieces.size, false});
}

static bool take_seat(simctl_net *net, struct cursor *record)
{
    const simctl_net_address unknown = {{0}};
    uint32_t seat = cursor_u8(record);
    uint32_t reason = cursor_u8(record);
    uint64_t tick = cursor_number(record);
    if (record->overrun || seat >= net->status.players || seat == net->status.seat ||
        seat == net->sponsor)
        return false;
    net->seats[seat].reason = reason;
    if (reason)
        net_seat_vacate(net, seat, tick);
    else if (net_seat_take(net, seat, 0, &unknown, tick))
        net_seat_announce(net, seat);
    return true;
}

static bool take_match(simctl_net *net, struct cursor *record)
{
    uint64_t start = cursor_number(record);
    uint64_t content = cursor_u64(record);
    if (record->overrun || record->left > SIMCTL_NET_MAX_SETUP || start >> 62) return false;
    net->confirmed = start;
    net->has_state = true;
    net->correction.is_new = false;
    net->correction.frames_left = 0;
    for (uint32_t seat = 0; seat < SEATS; seat++) net->seats[seat].shown.size = 0;
    net_set_match(net, net->status.match + 1, content, *record);
    return true;
}

bool net_client_take(simctl_net *net, unsigned kind, struct cursor *record)
{
    switch (kind) {
    case RECORD_STATE: return take_snapshot(net, record);
    case RECORD_SEAT: return take_seat(net, record);
    case RECORD_MATCH: return take_match(net, record);
    default: return false;
    }
}

/* Runs the next tick on one of this client's inputs, while the others keep theirs. */
static void predict_tick(simctl_net *net, uint64_t input_number)
{
    for (uint32_t seat = 0; seat < net->status.players; seat++) {
        const struct net_seat *place = &net->seats[seat];
        bool absent = net->status.snapshots ? place->shown_absent : place->state == SEAT_EMPTY;
        net->inputs[seat] = net_blank_input(net, absent);
        if (place->shown.size > 0) net->inputs[seat].data = place->shown.data;
    }
    net->inputs[net->status.seat] = net_slot_input(net, net->status.seat, input_number);
    net->game.tick(net->game.context, net_match_tick(net, ++net->head), net->inputs, false);
}

static void measure_correction(simctl_net *net)
{
    struct net_correction *correction = &net->correction;
    const struct buffer *before = &correction->before;
    const struct buffer *after = &correction->after;
    if (!net_save(net, &correction->after, true)) return;
    size_t shared = (size_t)least_of(before->size, after->size);
    uint64_t wrong = most_of(before->size, after->size) - shared;
    for (size_t i = 0; i < shared; i++) wrong += before->data[i] != after->data[i];
    net->status.wrong_bytes = wrong;
    if (wrong == 0) return;
    net->status.rollback_depth = (uint32_t)most_of(1, net->head - net->confirmed);
    if (net->def.tracked_count == 0) return;

    net->game.track(net->game.context, correction->values);
    for (uint32_t i = 0; i < net->def.tracked_count; i++) {
        double jump = correction->old_values[i] - correction->values[i];
        double distance = jump < 0 ? -jump : jump;
        if (!(distance > 0 && distance < 1e300)) continue;
        if (distance > net->status.wrong_by) net->status.wrong_by = distance;
        correction->offsets[i] += jump;
        correction->frames_left = net->def.smooth_ticks;
    }
}

static void correct(simctl_net *net)
{
    struct net_correction *correction = &net->correction;
    const struct net_link *link = &net->links[net->sponsor];
    const struct net_seat *own = &net->seats[net->status.seat];
    bool had_predicted = net->head > net->confirmed;
    correction->is_new = false;
    if (had_predicted && !net_save(net, &correction->before, true)) return;
    if (had_predicted && net->def.tracked_count > 0)
        net->game.track(net->game.context, correction->old_values);
    if (!net_load(net, &link->states[link->state_acked % KEPT_STATES], true)) return;
    net->confirmed = net->head = correction->tick;
    net->status.snapshots++;
    if (net_confirm_state(net) != correction->hash) net_desync(net, net->sponsor, net->confirmed);
    if (net->game.confirm) net->status.hashes_compared++;
    for (uint64_t number = own->used + 1; number <= own->now.last; number++)
        if (net_slot(net, net->status.seat, number)->match == net->status.match)
            predict_tick(net, number);
    if (had_predicted) measure_correction(net);
}

/* An equal share of what is left goes in each frame. */
static void fade_offsets(simctl_net *net)
{
    struct net_correction *correction = &net->correction;
    uint32_t left = correction->frames_left;
    double kept = left > 0 ? (left - 1.0) / left : 0;
    for (uint32_t i = 0; i < net->def.tracked_count; i++) correction->offsets[i] *= kept;
    if (left > 0) correction->frames_left--;
}

uint32_t net_client_advance(simctl_net *net)
{
    const struct net_seat *own = &net->seats[net->status.seat];
    uint64_t window = net->status.window_ticks ? net->status.window_ticks : net->ring;
    if (net->correction.is_new) correct(net);
    fade_offsets(net);
    if (net_is_over(net) || own->now.last - own->used >= least_of(window, net->ring / 2))
        return SIMCTL_NET_STALLED;
    net_input_make(net, net_match_tick(net, net->head + 1), NULL);
    predict_tick(net, own->now.last);
    return SIMCTL_NET_RAN;
}
