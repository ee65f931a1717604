/* All that a search has learnt. It lies in memory that the workers share with their supervisor, so
 * it outlives each of them, and its size is fixed when it is made.
 *
 * A *node* is a point in play: its parent's, and then some rows of input. A *cell* is something
 * that was true there for the first time: a field's value, several fields' values, a piece of code
 * reached. The cells about the same fields form a *group*.
 * A *setback* is a leap of the player's, as back to the start after a fall.
 *
 * Adding takes the lock. The tallies are updated without it: one that is lost only steers the
 * search a little differently.
 */
#ifndef EXPLORE_ARCHIVE_H
#define EXPLORE_ARCHIVE_H

#include <pthread.h>

#include "base/buffer.h"
#include "explore/repertoire.h"
#include "explore/table.h"

#define NO_GROUP UINT32_MAX

enum { ROOT_NODE = 0, MOST_GROUPS = 4096, MOST_VISITS = 30000, LONGEST_LIFE = 128 /* ticks */ };

struct node {
    uint32_t parent;
    uint32_t depth;        /* its tick */
    uint32_t offset, size; /* of its rows, on the tape */
    uint32_t last_row;     /* the offset of the last of them */
    uint8_t life;          /* the most ticks that play has gone on from it with no setback */
    bool is_doomed;        /* that longest play ended in one */
    bool has_setback;      /* in its rows, so that its life is no part of its parent's */
    bool unseen;           /* this build has yet to play its rows */
    bool from_corpus;
    bool dead_end; /* its rows cannot be played to their end */
    uint64_t hash; /* of its state; 0 if not known */
};

struct cell {
    uint64_t key;
    uint32_t node; /* the shortest known way there, or nearly */
    uint32_t group;
    uint32_t effort;         /* the ticks that the search has played on from here */
    uint32_t visits;         /* how often it came here again, up to MOST_VISITS */
    uint32_t renewal_effort; /* well past this, it is given the next node that comes here */
    uint32_t moves_tried;    /* the first so many of the repertoire */
};

static inline void cell_charge(struct cell *cell, uint32_t effort)
{
    if (cell->effort < UINT32_MAX / 8) cell->effort += effort;
}

/* Below `count`, with each power of two about as likely as the next. */
static inline uint32_t any_age(uint64_t *random, uint32_t count)
{
    uint64_t scale = random_below(random, 33 - (uint32_t)__builtin_clz(count));
    return (uint32_t)(random_below(random, (uint64_t)1 << scale) % count);
}

struct group {
    uint64_t key;
    uint32_t size;      /* in cells */
    uint32_t dry_picks; /* since its last new cell */
    /* Of its latest new cells, in 256ths: those won by trying again and again from its own cells,
     * and those that came by themselves. */
    uint8_t earned, given;
};

/* A failure that workers need not bring up again. */
struct known {
    uint64_t key;
    uint32_t reports;
    bool settled;
};

struct archive {
    pthread_mutex_t lock;
    struct node *nodes;
    uint8_t *tape;
    uint32_t node_capacity, tape_capacity;
    _Atomic uint32_t node_count;
    uint32_t tape_size;
    struct table cells, groups, traits, known;
    uint16_t *code_seen; /* see explore/coverage.h */
    struct repertoire repertoire;
    volatile bool is_full;

    uint64_t states;              /* that were new */
    _Atomic uint32_t coverage;    /* points of code reached */
    uint64_t earlier_ticks;       /* explored by earlier runs */
    uint64_t studied_ticks;       /* over which the traits' `lively_changes` were counted */
    uint64_t idle_ticks;          /* and their `idle_changes` */
    _Atomic uint32_t next_unseen; /* no node before it waits to be played */
    uint32_t marathon;            /* the node at which one long match stands */
};

/* It takes up to about `memory_size` bytes. Returns NULL when out of memory. */
struct archive *archive_new(size_t memory_size);
void archive_free(struct archive *archive);

/* Forgets the nodes, and all that was learnt of the game. No worker may be running. */
void archive_clear(struct archive *archive);

void archive_lock(struct archive *archive);
void archive_unlock(struct archive *archive);

/* With the lock. `node.last_row` counts from `rows`. Returns ROOT_NODE if there is no room. */
uint32_t archive_add_node(struct archive *archive, struct node node, const uint8_t *rows);

/* Takes the lock if it has to add. Returns NULL if there is no room. */
void *archive_item(struct archive *archive, struct table *table, const void *item);

/* The number of the group with this key, or NO_GROUP if there is no room. */
uint32_t archive_group(struct archive *archive, uint64_t key);

/* Tells a node and its forebears that play went on to `tick`, and whether to a setback. */
void archive_note_life(struct archive *archive, uint32_t node, uint32_t tick, bool was_set_back);

/* Appends the rows that lead from tick 0 to a node. */
bool archive_route(const struct archive *archive, uint32_t node, struct buffer *rows);

#endif
