/* All that a writer needs to finish its file, kept so that it can be killed between any two stores.
 *
 * The arrays only grow past what the published progress counts, and progress is published by
 * filling the idle one of two copies and then switching to it.
 */
#ifndef FORMAT_JOURNAL_H
#define FORMAT_JOURNAL_H

#include "format/chunk.h"
#include "format/columns.h"

/* A place in the journal's arrays. */
struct row_mark {
    uint32_t ticks, bytes;
};

/* It has no padding, so that it can be hashed. */
struct progress {
    struct chunk_position position;
    struct order order;
    struct row_mark written, held; /* the ticks between these are not in the file yet */
    struct row_mark last;          /* where the last of them begins */
    uint32_t hashed_ticks;         /* held.ticks, or one less */
    /* The index has every 2^thinnings-th keyframe. */
    uint32_t index_count, thinnings, keyframes;
    uint64_t rows_check, last_check, index_check; /* against a game's stray stores */
};

struct index_item {
    uint64_t tick, offset;
};

struct journal {
    volatile uint32_t current;
    struct {
        struct progress progress;
        uint64_t check;
    } copies[2];
    struct index_item indexes[2][INDEX_CAPACITY]; /* thinning moves from one to the other */
    uint8_t hashes[BLOCK_TICKS][8];
    uint8_t sums[BLOCK_TICKS][SUMS_SIZE];
    uint32_t shapes[BLOCK_TICKS * MAX_PLAYERS];
    uint8_t bytes[MAX_BLOCK_BYTES];
};

/* These change a private copy of the progress, which takes effect once it is published. */
void journal_add_inputs(struct journal *journal, struct progress *progress,
                        const simctl_input *inputs);
void journal_add_hash(struct journal *journal, struct progress *progress, uint64_t hash,
                      const uint8_t *sums);
void journal_add_keyframe(struct journal *journal, struct progress *progress,
                          struct index_item item);

/* Forgets the ticks that have a hash, now that they are in the file. Publish before adding more. */
void journal_drop_hashed(struct progress *progress);

void journal_publish(struct journal *journal, const struct progress *progress);

/* Fails if nothing was published, or if something else wrote over it. */
bool journal_load(const struct journal *journal, struct progress *progress);

/* Are the arrays as this progress says, and safe to walk? */
bool journal_is_intact(const struct journal *journal, const struct progress *progress);

static inline const struct index_item *journal_index(const struct journal *journal,
                                                     const struct progress *progress)
{
    return journal->indexes[progress->thinnings % 2];
}

#endif
