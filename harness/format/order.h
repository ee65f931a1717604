/* The rules that a recording's entries follow, for the writers and readers of both forms. */
#ifndef FORMAT_ORDER_H
#define FORMAT_ORDER_H

#include "format/entry.h"
#include "format/header.h"

enum stage {
    STAGE_EMPTY,
    STAGE_BEFORE_START,
    STAGE_NEEDS_KEYFRAME,
    STAGE_BETWEEN_TICKS,
    STAGE_IN_TICK, /* the last tick has no hash, or none yet */
    STAGE_ENDED
};

/* It has only plain numbers, and no padding, since the journal holds one. */
struct order {
    uint64_t content_size, content_hash;
    uint32_t players, input_size, variable_input, has_sums;
    uint64_t tick; /* the last so far */
    uint32_t stage, paths;
};

struct order order_begin(const struct header *header);

/* Each of these leaves the order as it was if it fails. */

/* For a reader. An entry out of place is VERDICT_TRUNCATED; one past a limit, VERDICT_UNUSABLE. */
bool order_read(struct order *order, const struct entry *entry, struct problem *problem);

/* For a writer, which also checks that the entry has all its parts, and takes an end at any tick.
 * Every fault is VERDICT_UNUSABLE. */
bool order_write(struct order *order, const struct entry *entry, struct problem *problem);

/* Are these inputs of the right sizes? It is part of order_write. */
bool order_takes_inputs(const struct order *order, const simctl_input *inputs,
                        struct problem *problem);

/* Gives the last tick, which was written without it, its hash. */
bool order_write_hash(struct order *order, const uint8_t *sums, struct problem *problem);

/* Says how far the entries got, at the end of a message: " after tick 12". */
void order_append_place(const struct order *order, struct problem *problem);

static inline const char *entry_text(const struct entry *entry)
{
    return entry->text ? entry->text : "";
}

static inline bool entry_has_data(const struct entry *entry)
{
    return entry->kind == ENTRY_CONTENT || entry->kind == ENTRY_KEYFRAME ||
           entry->kind == ENTRY_STATE || entry->kind == ENTRY_UNKNOWN;
}

/* Readers and writers keep their first failure, and answer every later call with it. */
static inline bool has_failed(const struct problem *failure, struct problem *problem)
{
    if (failure->verdict == VERDICT_PASS) return false;
    *problem = *failure;
    return true;
}

#endif
