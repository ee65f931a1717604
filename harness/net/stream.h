/* Records that cross lossy packets once and in order. A stream is both directions of that. */
#ifndef NET_STREAM_H
#define NET_STREAM_H

#include "net/wire.h"

enum { STREAM_SPANS = 64, RECORD_KINDS = 16 };

struct net_span {
    uint64_t start, end;
};

/* What has arrived past a hole, in order. */
struct net_spans {
    struct net_span items[STREAM_SPANS];
    uint32_t count;
};

/* What a sender knows of the way that its packets take. */
struct net_route {
    uint64_t round_trip_ms, tick_ms;
    bool is_queueing; /* the round trip has grown, so more is being sent than fits */
};

/* Positions count bytes since the stream began. Zeroed is new. */
struct net_stream {
    struct buffer out; /* from out_start on */
    uint64_t out_start, acked, sent;
    struct net_spans held;     /* as the other side last reported them */
    uint64_t arrived;          /* the most bytes that it has had, those included */
    uint64_t mended, mend_end; /* the holes between these are to be sent again */
    uint64_t moved_ms;         /* when `arrived` last grew, or sending began again */
    uint64_t mended_ms, shrunk_ms;
    uint64_t extra_window;
    bool is_queueing;

    struct buffer in; /* from in_start on, with holes past `received` */
    uint64_t in_start, taken, received;
    struct net_spans early;
};

void net_stream_put(struct net_stream *stream, unsigned kind, const void *data, size_t size);

static inline uint64_t net_stream_unacked(const struct net_stream *stream)
{
    return stream->out_start + stream->out.size - stream->acked;
}

/* Decides what is to be sent again, and how much may be under way. */
void net_stream_retry(struct net_stream *stream, uint64_t now_ms, const struct net_route *route);

/* Is anything due to be sent? */
bool net_stream_is_due(const struct net_stream *stream);

/* Adds a packet's share of at most `room` bytes: what is due, or with `all`, everything that the
 * other side lacks. */
void net_stream_write(struct net_stream *stream, struct buffer *packet, size_t room, bool all);

/* Takes such a share. Returns false if it is malformed. */
bool net_stream_read(struct net_stream *stream, struct cursor *packet, uint64_t now_ms);

/* The next whole record, valid until the next read. Returns false if there is none yet. */
bool net_stream_take(struct net_stream *stream, unsigned *kind, struct cursor *record);

/* Bytes that have arrived and are not yet a whole record. */
static inline uint64_t net_stream_backlog(const struct net_stream *stream)
{
    return stream->received - stream->taken;
}

void net_stream_free(struct net_stream *stream);

#endif
