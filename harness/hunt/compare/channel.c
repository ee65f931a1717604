#include "hunt/compare/channel.h"

#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "base/limits.h"
#include "format/header_codec.h"
#include "run/child.h"

enum { RING_SIZE = 2 << 20, CACHE_LINE = 64 };

/* A wait starts with the shortest nap, and doubles it up to the longest. */
enum { SHORTEST_NAP_NS = 20000, LONGEST_NAP_NS = 2560000, NAPS_BEFORE_PATIENCE = 20 };

struct channel {
    _Alignas(CACHE_LINE) _Atomic uint64_t written;
    _Alignas(CACHE_LINE) _Atomic uint64_t read;
    _Alignas(CACHE_LINE) _Atomic uint64_t images_from;
    _Atomic bool closed;
    _Alignas(CACHE_LINE) uint8_t ring[RING_SIZE];
};

struct channel *channel_new(void)
{
    return shared_memory(sizeof(struct channel));
}

void channel_free(struct channel *channel)
{
    shared_memory_free(channel, sizeof *channel);
}

void channel_reset(struct channel *channel)
{
    channel->written = channel->read = channel->images_from = 0;
    channel->closed = false;
}

void channel_want_images_from(struct channel *channel, uint64_t tick)
{
    channel->images_from = tick;
}

void channel_close(struct channel *channel)
{
    channel->closed = true;
}

static void nap(unsigned earlier_naps)
{
    long length_ns = (long)SHORTEST_NAP_NS << (earlier_naps < 8 ? earlier_naps : 8);
    nanosleep(
        &(struct timespec){.tv_nsec = length_ns < LONGEST_NAP_NS ? length_ns : LONGEST_NAP_NS},
        NULL);
}

/* How much of `size` can move at once, from a position in the ring. */
static size_t piece_size(uint64_t position, uint64_t available, size_t size)
{
    uint64_t to_end = RING_SIZE - position % RING_SIZE;
    if (available > to_end) available = to_end;
    return size < available ? size : (size_t)available;
}

static bool put(struct channel *channel, const void *data, size_t size)
{
    uint64_t written = atomic_load_explicit(&channel->written, memory_order_relaxed);
    for (unsigned naps = 0; size > 0 && !channel->closed;) {
        size_t piece = piece_size(written, RING_SIZE - (written - channel->read), size);
        if (piece == 0) {
            nap(naps++);
            continue;
        }
        memcpy(channel->ring + written % RING_SIZE, data, piece);
        atomic_store_explicit(&channel->written, written += piece, memory_order_release);
        data = (const uint8_t *)data + piece;
        size -= piece;
        naps = 0;
    }
    return size == 0;
}

static bool put_frame(struct channel *channel, struct channel_frame frame, const void *data)
{
    return put(channel, &frame, sizeof frame) && put(channel, data, frame.size);
}

static bool send_header(struct sender *sender, const struct imager *imager)
{
    struct buffer bytes = {0};
    struct channel_frame frame = {.kind = FRAME_HEADER};
    bool ok = header_encode(imager->header, &bytes, &imager->result->problem);
    frame.size = (uint32_t)bytes.size;
    sender->has_sent_header = ok && put_frame(sender->channel, frame, bytes.data);
    buffer_free(&bytes);
    return sender->has_sent_header;
}

/* Columns are numbered as a recording would, which leaves out those that are ignored. */
static uint32_t number_of(const struct described *described, const struct column *column)
{
    uint32_t number = 0;
    for (size_t i = 0; column->parent; i++) {
        number += !described_column(described, i)->ignored;
        if (described_column(described, i) == column) break;
    }
    return number;
}

static bool send_paths(struct sender *sender, const struct described *described)
{
    while (sender->columns_sent < described_count(described)) {
        const struct column *column = described_column(described, sender->columns_sent++);
        struct channel_frame frame = {.kind = FRAME_PATH,
                                      .tick = column->first_seen,
                                      .size = (uint32_t)strlen(column->name) + 1,
                                      .parent = number_of(described, column->parent),
                                      .type = column->type};
        if (!column->ignored && !put_frame(sender->channel, frame, column->name)) return false;
    }
    return true;
}

bool sender_send(void *context, const struct imager *imager, uint64_t tick)
{
    struct sender *sender = context;
    if (!sender->has_sent_header && !send_header(sender, imager)) return false;
    if (imager->described && !send_paths(sender, imager->described)) return false;
    bool with_image = tick >= sender->channel->images_from;
    struct channel_frame frame = {.kind = with_image ? FRAME_IMAGE : FRAME_HASH,
                                  .tick = tick,
                                  .hash = imager->hash,
                                  .size = with_image ? (uint32_t)imager->size : 0};
    return put_frame(sender->channel, frame, imager->image);
}

/* The counters are exchanged only when all that was known of is read, so that the two processes
 * seldom touch one cache line. */
static bool await_more(struct receiver *receiver)
{
    struct channel *channel = receiver->channel;
    channel->read = receiver->read;
    bool ended = false;
    for (unsigned naps = 0; (receiver->written = channel->written) == receiver->read; naps++) {
        if (ended) return false;
        bool patient = naps >= NAPS_BEFORE_PATIENCE;
        ended = receiver->has_ended(receiver->context, patient);
        if (!ended && !patient) nap(naps);
    }
    /* The game could reach the counter. */
    return receiver->written - receiver->read <= RING_SIZE;
}

static bool take(struct receiver *receiver, void *data, size_t size)
{
    struct channel *channel = receiver->channel;
    while (size > 0) {
        if (receiver->read == receiver->written && !await_more(receiver)) return false;
        size_t piece = piece_size(receiver->read, receiver->written - receiver->read, size);
        memcpy(data, channel->ring + receiver->read % RING_SIZE, piece);
        receiver->read += piece;
        data = (uint8_t *)data + piece;
        size -= piece;
        if (piece >= CACHE_LINE * 16) channel->read = receiver->read;
    }
    return true;
}

bool receiver_next(struct receiver *receiver, struct channel_frame *frame, struct buffer *data)
{
    data->size = 0;
    return take(receiver, frame, sizeof *frame) && frame->kind <= FRAME_IMAGE &&
           frame->size <= 2 * (size_t)MAX_STATE_SIZE && buffer_extend(data, frame->size) &&
           take(receiver, data->data, frame->size);
}
