#include "netsim/lane.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "run/child.h"

enum {
    BACKLOG_US = 250000, /* what a router holds in front of a narrow link */
    LEAST_HELD_MS = 20,  /* for a datagram that is overtaken */
    MOST_HELD_MS = 60
};

static size_t memory_size(const struct parcel_queue *queue)
{
    return (size_t)queue->capacity * (sizeof(struct parcel) + queue->slot_size);
}

bool parcel_queue_open(struct parcel_queue *queue, uint32_t capacity, uint32_t slot_size)
{
    *queue = (struct parcel_queue){.capacity = capacity, .slot_size = slot_size};
    queue->heap = shared_memory(memory_size(queue));
    if (queue->heap) queue->slots = (uint8_t *)(queue->heap + capacity);
    return queue->heap != NULL;
}

void parcel_queue_close(struct parcel_queue *queue)
{
    shared_memory_free(queue->heap, memory_size(queue));
    queue->heap = NULL;
}

static bool is_before(const struct parcel *a, const struct parcel *b)
{
    return a->due_us != b->due_us ? a->due_us < b->due_us : a->order < b->order;
}

/* Returns where its bytes go, or NULL if there is no room. */
static uint8_t *enqueue(struct parcel_queue *queue, uint64_t due_us, uint32_t label, size_t size)
{
    if (queue->count == queue->capacity || size > queue->slot_size) return NULL;
    uint32_t at = queue->count++;
    uint32_t slot = at < queue->used ? queue->heap[at].slot : queue->used++;
    struct parcel parcel = {due_us, queue->order++, (uint32_t)size, slot, label};
    for (; at > 0 && is_before(&parcel, &queue->heap[(at - 1) / 2]); at = (at - 1) / 2)
        queue->heap[at] = queue->heap[(at - 1) / 2];
    queue->heap[at] = parcel;
    return queue->slots + (size_t)slot * queue->slot_size;
}

uint64_t parcel_queue_next_us(const struct parcel_queue *queue)
{
    return queue->count > 0 ? queue->heap[0].due_us : UINT64_MAX;
}

const uint8_t *parcel_queue_take(struct parcel_queue *queue, uint64_t now_us, struct parcel *parcel)
{
    struct parcel *heap = queue->heap;
    if (queue->count == 0 || heap[0].due_us > now_us) return NULL;
    *parcel = heap[0];
    struct parcel last = heap[--queue->count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
        if (child + 1 < queue->count && is_before(&heap[child + 1], &heap[child])) child++;
        if (!is_before(&heap[child], &last)) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    heap[queue->count].slot = parcel->slot;
    return queue->slots + (size_t)parcel->slot * queue->slot_size;
}

/* From 0 up to 1. */
static double fraction(struct link_lane *lane)
{
    return (double)(random_next(&lane->random) >> 11) * 0x1p-53;
}

static bool happens(struct link_lane *lane, double percent)
{
    return percent > 0 && fraction(lane) * 100 < percent;
}

/* Bursts are Gilbert's two states, with the odds set so that the mean loss is as asked. */
static bool is_lost(struct link_lane *lane, const double *values)
{
    double share = values[LINK_LOSS_PERCENT] / 100;
    if (values[LINK_BURST_PACKETS] <= 1 || share <= 0 || share >= 1)
        return happens(lane, values[LINK_LOSS_PERCENT]);
    double odds = share / (1 - share);
    double length = fmax(values[LINK_BURST_PACKETS], odds);
    double roll = fraction(lane);
    return lane->in_burst = lane->in_burst ? roll >= 1 / length : roll < odds / length;
}

/* Moves `now_us` on to when the datagram has left, or returns false if the backlog is full. */
static bool pass_bandwidth(struct link_lane *lane, double kbps, size_t size, uint64_t *now_us)
{
    if (kbps <= 0) return true;
    if (lane->free_us > *now_us + BACKLOG_US) return false;
    if (lane->free_us > *now_us) *now_us = lane->free_us;
    *now_us += (uint64_t)fmin((double)(size + UDP_OVERHEAD_BYTES) * 8000 / kbps, 1e12);
    lane->free_us = *now_us;
    return true;
}

static uint64_t arrival_us(struct link_lane *lane, const double *values, uint64_t left_us)
{
    double delay_ms = values[LINK_LATENCY_MS] + values[LINK_JITTER_MS] * (2 * fraction(lane) - 1);
    uint64_t due_us = left_us + (uint64_t)(fmax(delay_ms, 0) * 1000);
    if (due_us < lane->latest_us) due_us = lane->latest_us;
    if (!happens(lane, values[LINK_REORDER_PERCENT])) return lane->latest_us = due_us;
    lane->counts.reordered++;
    double held_ms = LEAST_HELD_MS + (MOST_HELD_MS - LEAST_HELD_MS) * fraction(lane);
    return due_us + (uint64_t)(held_ms * 1000);
}

static void note_silence(struct link_lane *lane, uint64_t now_us, uint64_t until_us, bool is_sound)
{
    if (!lane->is_dark) lane->dark_us = now_us;
    if (until_us - lane->dark_us > lane->longest_silence_us)
        lane->longest_silence_us = until_us - lane->dark_us;
    lane->is_dark = !is_sound;
}

void lane_send(struct link_lane *lane, const struct link_settings *settings, uint64_t now_us,
               struct parcel_queue *queue, uint32_t label, const void *data, size_t size)
{
    const double *values = settings->values;
    uint64_t left_us = now_us;
    lane->counts.sent++;
    bool fits = pass_bandwidth(lane, values[LINK_BANDWIDTH_KBPS], size, &left_us);
    if (!fits || is_lost(lane, values)) {
        ++*(fits ? &lane->counts.lost : &lane->counts.overflowed);
        note_silence(lane, now_us, now_us, false);
        return;
    }
    bool is_doubled = happens(lane, values[LINK_DUPLICATE_PERCENT]);
    lane->counts.duplicated += is_doubled;
    for (int copy = 0; copy <= is_doubled; copy++) {
        /* Damage is a flipped bit, or now and then a lost tail. */
        bool is_damaged = size > 0 && happens(lane, values[LINK_CORRUPT_PERCENT]);
        size_t kept = is_damaged && happens(lane, 25) ? random_below(&lane->random, size) : size;
        uint64_t due_us = arrival_us(lane, values, left_us);
        uint8_t *bytes = enqueue(queue, due_us, label, kept);
        note_silence(lane, now_us, due_us, bytes && !is_damaged);
        lane->counts.overflowed += !bytes;
        if (!bytes) continue;
        memcpy(bytes, data, kept);
        lane->counts.corrupted += is_damaged;
        if (!is_damaged || kept < size) continue;
        uint64_t bit = random_below(&lane->random, 8 * size);
        bytes[bit / 8] ^= (uint8_t)(1u << bit % 8);
    }
}

void lane_counts_add(struct lane_counts *sum, const struct lane_counts *counts)
{
    sum->sent += counts->sent;
    sum->lost += counts->lost;
    sum->overflowed += counts->overflowed;
    sum->duplicated += counts->duplicated;
    sum->reordered += counts->reordered;
    sum->corrupted += counts->corrupted;
}
