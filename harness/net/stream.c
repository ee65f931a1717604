#include "net/stream.h"

#include <string.h>

/* The bytes under way grow with each acknowledgement. They fall back when a queue builds up or
 * nothing gets through, but not for scattered loss, which is only mended. */
enum {
    LEAST_WINDOW = 8 << 10,
    MOST_WINDOW = 512 << 10,
    SPAN_SIZE_MAX = 6 /* two numbers within that window */
};

void net_stream_put(struct net_stream *stream, unsigned kind, const void *data, size_t size)
{
    put_number(&stream->out, (uint64_t)size * RECORD_KINDS + kind);
    buffer_append(&stream->out, data, size);
}

static uint64_t held_end(const struct net_stream *stream)
{
    return stream->held.count ? stream->held.items[stream->held.count - 1].end : stream->acked;
}

void net_stream_retry(struct net_stream *stream, uint64_t now_ms, const struct net_route *route)
{
    uint64_t patience_ms = route->round_trip_ms * 5 / 4 + 4 * route->tick_ms;
    stream->is_queueing = route->is_queueing;
    if (stream->sent == stream->acked) stream->moved_ms = now_ms;
    if (route->is_queueing && now_ms - stream->shrunk_ms >= route->round_trip_ms) {
        stream->shrunk_ms = now_ms;
        stream->extra_window /= 2;
    }
    if (stream->held.count > 0 && stream->mended >= stream->mend_end &&
        now_ms - stream->mended_ms >= route->round_trip_ms + 2 * route->tick_ms) {
        stream->mended_ms = now_ms;
        stream->mended = stream->acked;
        stream->mend_end = held_end(stream);
    }
    if (now_ms - stream->moved_ms < patience_ms) return;
    stream->sent = held_end(stream);
    stream->moved_ms = now_ms;
    stream->extra_window /= 2;
}

/* The first stretch that is to be sent again; it is empty if there is none. */
static struct net_span next_hole(const struct net_stream *stream)
{
    uint64_t start = most_of(stream->mended, stream->acked);
    for (uint32_t i = 0; i < stream->held.count && start < stream->mend_end; i++) {
        const struct net_span *span = &stream->held.items[i];
        if (start < span->start) return (struct net_span){start, span->start};
        start = most_of(start, span->end);
    }
    return (struct net_span){0, 0};
}

static struct net_span next_news(const struct net_stream *stream)
{
    uint64_t end = least_of(stream->acked + least_of(net_stream_unacked(stream), MOST_WINDOW),
                            stream->arrived + LEAST_WINDOW + stream->extra_window);
    return (struct net_span){stream->sent, most_of(stream->sent, end)};
}

bool net_stream_is_due(const struct net_stream *stream)
{
    return next_news(stream).end > stream->sent || next_hole(stream).end > 0;
}

static struct net_span choose_share(struct net_stream *stream, size_t room, bool all)
{
    struct net_span hole = next_hole(stream);
    struct net_span share = {stream->acked, stream->acked + net_stream_unacked(stream)};
    if (!all) share = hole.end > 0 ? hole : next_news(stream);
    share.end = least_of(share.end, share.start + room);
    if (hole.end == 0) stream->mended = stream->mend_end;
    if (hole.end > 0 && !all) stream->mended = share.end;
    stream->sent = most_of(stream->sent, share.end);
    return share;
}

void net_stream_write(struct net_stream *stream, struct buffer *packet, size_t room, bool all)
{
    uint32_t spans = (uint32_t)least_of(stream->early.count, room / 2 / SPAN_SIZE_MAX);
    struct net_span share = choose_share(stream, room - (size_t)spans * SPAN_SIZE_MAX, all);
    uint64_t size = share.end - share.start;
    uint64_t position = stream->received;
    put_number(packet, position);
    put_number(packet, 2 * size + (spans > 0));
    if (spans > 0) put_number(packet, spans);
    for (const struct net_span *span = stream->early.items; spans > 0; spans--, span++) {
        put_number(packet, span->start - position);
        put_number(packet, span->end - span->start);
        position = span->end;
    }
    if (size == 0) return;
    put_number(packet, share.start);
    buffer_append(packet, stream->out.data + (share.start - stream->out_start), (size_t)size);
}

/* Forgets what lies before `position`, once that is at least half, so each byte moves about once.
 */
static void forget(struct buffer *bytes, uint64_t *start, uint64_t position)
{
    size_t count = (size_t)(position - *start);
    if (count == 0 || count < bytes->size - count) return;
    memmove(bytes->data, bytes->data + count, bytes->size - count);
    bytes->size -= count;
    *start = position;
}

/* A packet that was overtaken reports less than is known, and is not believed. */
static void take_ack(struct net_stream *stream, uint64_t acked, const struct net_spans *held,
                     uint64_t now_ms)
{
    uint64_t arrived = acked;
    for (uint32_t i = 0; i < held->count; i++) arrived += held->items[i].end - held->items[i].start;
    if (acked < stream->acked || (acked == stream->acked && arrived <= stream->arrived)) return;
    uint64_t gain = arrived - least_of(arrived, stream->arrived);
    if (!stream->is_queueing && net_stream_unacked(stream) > stream->extra_window)
        stream->extra_window = least_of(stream->extra_window + gain, MOST_WINDOW - LEAST_WINDOW);
    stream->acked = acked;
    stream->arrived += gain;
    stream->held.count = held->count;
    memcpy(stream->held.items, held->items, held->count * sizeof *held->items);
    stream->sent = most_of(stream->sent, held_end(stream));
    stream->moved_ms = now_ms;
    forget(&stream->out, &stream->out_start, acked);
}

/* A span that finds no room is forgotten, and will be sent again. */
static void note_span(struct net_stream *stream, struct net_span span)
{
    struct net_span *items = stream->early.items;
    uint32_t count = stream->early.count;
    uint32_t first = 0;
    while (first < count && items[first].end < span.start) first++;
    uint32_t end = first;
    for (; end < count && items[end].start <= span.end; end++) {
        span.start = least_of(span.start, items[end].start);
        span.end = most_of(span.end, items[end].end);
    }
    uint32_t added = span.start > stream->received;
    if (count - (end - first) + added > STREAM_SPANS) return;
    memmove(items + first + added, items + end, (count - end) * sizeof *items);
    stream->early.count = count - (end - first) + added;
    if (added)
        items[first] = span;
    else
        stream->received = span.end;
}

/* They lie after `position`, and within the `left` bytes that follow it. */
static bool read_spans(struct net_spans *spans, struct cursor *packet, uint64_t position,
                       uint64_t left)
{
    uint64_t count = cursor_number(packet);
    if (count > STREAM_SPANS) return false;
    for (; spans->count < count; spans->count++) {
        uint64_t gap = cursor_number(packet);
        uint64_t size = cursor_number(packet);
        if (gap > left || size > left - gap) return false;
        left -= gap + size;
        position += gap + size;
        spans->items[spans->count] = (struct net_span){position - size, position};
    }
    return true;
}

bool net_stream_read(struct net_stream *stream, struct cursor *packet, uint64_t now_ms)
{
    struct net_spans held;
    uint64_t written = stream->out_start + stream->out.size;
    uint64_t acked = cursor_number(packet);
    uint64_t head = cursor_number(packet);
    held.count = 0;
    if (acked > written || (head % 2 && !read_spans(&held, packet, acked, written - acked)))
        return false;
    uint64_t size = head / 2;
    uint64_t start = size > 0 ? cursor_number(packet) : 0;
    if (packet->overrun || size > packet->left || start > stream->received + MOST_WINDOW)
        return false;
    const uint8_t *data = cursor_take(packet, (size_t)size);
    take_ack(stream, acked, &held, now_ms);
    struct net_span span = {most_of(start, stream->received), start + size};
    if (span.end <= span.start) return true;

    forget(&stream->in, &stream->in_start, stream->taken);
    size_t needed = (size_t)(span.end - stream->in_start);
    if (needed > stream->in.size && !buffer_extend(&stream->in, needed - stream->in.size))
        return true;
    memcpy(stream->in.data + (span.start - stream->in_start), data + (span.start - start),
           (size_t)(span.end - span.start));
    note_span(stream, span);
    return true;
}

bool net_stream_take(struct net_stream *stream, unsigned *kind, struct cursor *record)
{
    if (stream->taken == stream->received) return false;
    struct cursor rest = {stream->in.data + (stream->taken - stream->in_start),
                          (size_t)net_stream_backlog(stream), false};
    uint64_t head = cursor_number(&rest);
    uint64_t size = head / RECORD_KINDS;
    if (rest.overrun || size > rest.left) return false;
    *kind = (unsigned)(head % RECORD_KINDS);
    *record = (struct cursor){rest.at, (size_t)size, false};
    stream->taken = stream->received - (rest.left - size);
    return true;
}

void net_stream_free(struct net_stream *stream)
{
    buffer_free(&stream->out);
    buffer_free(&stream->in);
}
