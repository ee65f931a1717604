/* The link model at work: what one direction does to each datagram, and the queue that holds them
 * until they are due. It has no clock, and lives in memory that it is given. */
#ifndef NETSIM_LANE_H
#define NETSIM_LANE_H

#include "netsim/network.h"

enum { UDP_OVERHEAD_BYTES = 28 };

struct parcel {
    uint64_t due_us, order;
    uint32_t size, slot;
    uint32_t label; /* the caller's: whom it is from, or for */
};

struct parcel_queue {
    struct parcel *heap; /* past `count`, up to `used`, only the slots mean anything */
    uint8_t *slots;
    uint32_t capacity, slot_size, count, used;
    uint64_t order;
};

/* The memory is shared with children that start later. */
bool parcel_queue_open(struct parcel_queue *queue, uint32_t capacity, uint32_t slot_size);
void parcel_queue_close(struct parcel_queue *queue);

/* UINT64_MAX if it is empty. */
uint64_t parcel_queue_next_us(const struct parcel_queue *queue);

/* Returns the bytes of the next one that is due, valid until the next send, or NULL. */
const uint8_t *parcel_queue_take(struct parcel_queue *queue, uint64_t now_us,
                                 struct parcel *parcel);

struct lane_counts {
    uint64_t sent, lost, overflowed, duplicated, reordered, corrupted;
};

/* Zeroed but for `random`, it is new. */
struct link_lane {
    uint64_t random;
    bool in_burst, is_dark;
    uint64_t free_us;            /* when the bandwidth is next unused */
    uint64_t latest_us;          /* when the last datagram that keeps its place arrives */
    uint64_t dark_us;            /* since when nothing sound has got through */
    uint64_t longest_silence_us; /* that its faults have caused at the far end */
    struct lane_counts counts;
};

void lane_send(struct link_lane *lane, const struct link_settings *settings, uint64_t now_us,
               struct parcel_queue *queue, uint32_t label, const void *data, size_t size);

void lane_counts_add(struct lane_counts *sum, const struct lane_counts *counts);

#endif
