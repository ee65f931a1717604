/* Snapshots that any process can load, kept in a scratch file in the order of their ticks. One
 * process adds to a shelf while those that it shares the shelf with read. */
#ifndef SHOW_SHELF_H
#define SHOW_SHELF_H

#include "os/output.h"

enum { SHELF_CAPACITY = 8192, SHELF_BYTES = 1 << 30 };

struct shelved {
    uint64_t tick, offset, size;
};

struct shelf_index {
    _Atomic uint32_t count;
    uint64_t bytes;
    struct shelved items[SHELF_CAPACITY];
};

/* Zeroed, it can be closed. */
struct shelf {
    struct output scratch;
    struct shelf_index *index;
};

bool shelf_open(struct shelf *shelf, struct problem *problem);
void shelf_close(struct shelf *shelf);

/* Snapshots only save time, so one that finds no room is dropped. */
void shelf_add(const struct shelf *shelf, uint64_t tick, const void *data, size_t size);

/* The last one at or before a tick, or NULL. */
const struct shelved *shelf_find(const struct shelf *shelf, uint64_t tick);

bool shelf_read(const struct shelf *shelf, const struct shelved *item, struct buffer *out);

#endif
