/* The recordings and scenarios that a set of paths stands for, and how they are shared out. */
#ifndef GATE_CORPUS_H
#define GATE_CORPUS_H

#include "base/buffer.h"
#include "gate/places.h"
#include "gate/shard.h"

struct corpus_item {
    char *name; /* as a user would give it to another command */
    char *path; /* what to open: the name, unless that can be read only once */
    bool is_scenario;
    bool is_repeat; /* an earlier item is the same file */
    uint64_t ticks; /* 0 if it cannot be read */
    uint64_t mark;  /* tells it from others of its name */
    uint32_t shard; /* from 1 */
    char *fault;    /* why it cannot be run at all, or NULL */
    enum verdict fault_verdict;
};

/* Zeroed is empty. */
struct corpus {
    struct buffer items;       /* of struct corpus_item */
    struct buffer passed_over; /* of char *: files in folders that are neither kind */
    struct buffer copies;      /* of struct output */
    struct places places;
};

/* Adds a file, a zip of several, a URL, "-", or all that is under a folder but for hidden names.
 * What cannot be read, or a folder that has nothing, becomes an item too, so that it fails. It
 * fails only for lack of memory. */
bool corpus_add(struct corpus *corpus, const char *path, struct problem *problem);

/* Adds the recordings that a file is or holds, if any, under another name. */
bool corpus_add_enclosed(struct corpus *corpus, const char *name, const char *path,
                         struct problem *problem);

/* Sorts the items longest first, drops repeats, and gives each to the shard that has the fewest
 * ticks so far. Returns an id that is the same wherever the corpus is. */
uint64_t corpus_share_out(struct corpus *corpus, uint32_t shards);

static inline size_t corpus_count(const struct corpus *corpus)
{
    return BUFFER_COUNT(corpus->items, struct corpus_item);
}

static inline struct corpus_item *corpus_item(const struct corpus *corpus, size_t index)
{
    return BUFFER_ITEMS(corpus->items, struct corpus_item) + index;
}

void corpus_free(struct corpus *corpus);

#endif
