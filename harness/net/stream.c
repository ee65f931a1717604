#include "net/stream.h"

#include <string.h>

/* The bytes in flight grow with each acknowledgement, and fall back after a loss. */
enum { LEAST_WINDOW = 8 << 10, MOST_WINDOW = 128 << 10 };

void net_stream_put(struct net_stream *stream, unsigned kind, const void *data, size_t size)
{
    put_number(&stream->out, (uint64_t)size * RECORD_KINDS + kind);
    buffer_append(&stream->out, data, size);
}

void net_stream_retry(struct net_stream *stream, uint64_t now_ms, uint64_t patience_ms)
{
    if (stream->sent == stream->acked) stream->moved_ms = now_ms;
    if (now_ms - stream->moved_ms < patience_ms) return;
    stream->sent = stream->acked;
    stream->moved_ms = now_ms;
    stream->extra_window /= 2;
}

static uint64_t window_end(const struct net_stream *stream)
{
    return stream->acked +
           least_of(net_stream_unacked(stream), LEAST_WINDOW + stream->extra_window);
}

uint64_t net_stream_due(const struct net_stream *stream)
{
    uint64_t end = window_end(stream);
    return end > stream->sent ? end - stream->sent : 0;
}

void net_stream_write(struct net_stream *stream, struct buffer *packet, size_t room, bool all)
{
    uint64_t start = all ? stream->acked : stream->sent;
    uint64_t size = least_of(room, all ? net_stream_unacked(stream) : net_stream_due(stream));
    put_number(packet, stream->received);
    put_number(packet, size);
    if (size == 0) return;
    put_number(packet, start);
    buffer_append(packet, stream->out.data + (start - stream->out_start), (size_t)size);
    stream->sent = most_of(stream->sent, start + size);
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

static void take_ack(struct net_stream *stream, uint64_t acked, uint64_t now_ms)
{
    if (acked <= stream->acked) return;
    stream->extra_window =
        least_of(stream->extra_window + acked - stream->acked, MOST_WINDOW - LEAST_WINDOW);
    stream->acked = acked;
    stream->sent = most_of(stream->sent, acked);
    stream->moved_ms = now_ms;
    forget(&stream->out, &stream->out_start, acked);
}

/* A span that finds no room is forgotten, and will be sent again. */
static void note_span(struct net_stream *stream, struct net_span span)
{
    for (uint32_t i = 0; i < stream->early_count;) {
        struct net_span other = stream->early[i];
        if (other.start > span.end || other.end < span.start) {
            i++;
            continue;
        }
        span.start = least_of(span.start, other.start);
        span.end = most_of(span.end, other.end);
        stream->early[i] = stream->early[--stream->early_count];
    }
    if (span.start <= stream->received)
        stream->received = span.end;
    else if (stream->early_count < STREAM_SPANS)
        stream->early[stream->early_count++] = span;
}

bool net_stream_read(struct net_stream *stream, struct cursor *packet, uint64_t now_ms)
{
    uint64_t acked = cursor_number(packet);
    uint64_t size = cursor_number(packet);
    uint64_t start = size > 0 ? cursor_number(packet) : 0;
    if (packet->overrun || size > packet->left || acked > stream->out_start + stream->out.size ||
        start > stream->received + MOST_WINDOW)
        return false;
    const uint8_t *data = cursor_take(packet, (size_t)size);
    take_ack(stream, acked, now_ms);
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
