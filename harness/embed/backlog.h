/* The last ticks, held in memory: to be replaced by a rollback, compared with by the guard, or
 * written in full after a desync. */
#ifndef EMBED_BACKLOG_H
#define EMBED_BACKLOG_H

#include "recorder/imager.h"

/* One tick, and the state that it left. Its buffers are used again for a later one. */
struct slot {
    struct slot *older, *newer;
    uint64_t tick, hash;
    uint64_t confirmed_ms;
    struct buffer seats, bytes; /* of simctl_input, and what they point to */
    struct buffer image;
    struct buffer columns;  /* of struct column *: the paths in a described image, parents first */
    struct buffer snapshot; /* where a file starts here */
    bool starts_file;
};

/* Zeroed is empty. Once started, it always has a slot. */
struct backlog {
    struct slot *written;   /* the oldest: the last that is in the file */
    struct slot *confirmed; /* the last that is */
    struct slot *newest;
    struct slot *running; /* its tick has begun; it is not linked in */
    struct slot *spare;
};

/* A slot that is in no list, or NULL when out of memory. */
struct slot *backlog_new_slot(struct backlog *backlog);

/* Drops this tick and all after it. It must be later than the confirmed one. */
void backlog_rewind(struct backlog *backlog, uint64_t tick);

void backlog_push(struct backlog *backlog, struct slot *slot);

/* The slot after `written` has been written. */
void backlog_advance(struct backlog *backlog);

void backlog_recycle(struct backlog *backlog, struct slot *slot);
void backlog_free(struct backlog *backlog);

/* Each of these fails only for lack of memory. */
bool slot_take_inputs(struct slot *slot, const simctl_input *seats, uint32_t players);
bool slot_take_image(struct slot *slot, const struct imager *imager);

#endif
