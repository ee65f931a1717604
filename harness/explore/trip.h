/* One stretch of play from a node: it makes nodes of what is new on the way, and is at times rolled
 * back and played again. Child only. */
#ifndef EXPLORE_TRIP_H
#define EXPLORE_TRIP_H

#include "explore/hands.h"
#include "explore/start.h"
#include "explore/study.h"

struct worker {
    const struct post *post;
    struct archive *archive;
    struct desk *desk;
    struct walker walker;
    struct hands hands;
    struct novelty novelty;
    struct study study;
    struct starter starter;
    struct snapshot mark; /* to roll back to */
};

struct trip {
    enum style_of_play style; /* that the hands play in */
    uint32_t length;          /* 0 leaves it to the hands */
    uint32_t model;           /* see hands_begin */
    bool is_study;
    bool keeps_end; /* as a node, though nothing there is new */
    /* It goes on for as long as it finds news, and ends at a setback, on well-known ground, or
     * after more than `tolerance` moves that found nothing. */
    bool is_impatient;
    uint32_t tolerance;
    /* If this is set, it is played in place of a style, until it has an effect. */
    const struct move *move;
    enum mesh mesh;
    uint32_t rest_ticks; /* before it */

    /* The rest starts as zero. */
    uint32_t ticks, misses;
    uint64_t first_key, effect;     /* of a move: how novelty_key differs from its first */
    uint32_t node;                  /* the latest on the way */
    uint32_t node_offset, last_row; /* on the trail, of the rows after that node, and of the last */
    bool has_moved, found_news, was_cut;
    bool was_set_back;   /* since that node */
    uint32_t mark_after; /* ticks; 0 for no mark */
    uint32_t mark_offset;
    struct landmarks landmarks; /* where it set out */
    struct relayed_trip relayed;
};

static inline uint32_t worker_below(struct worker *worker, uint64_t bound)
{
    return (uint32_t)random_below(&worker->desk->random, bound);
}

/* Takes an image of the state, if a look at it needs one. */
bool worker_take_image(struct worker *worker);

/* Returns whether the worker can go on. */
bool trip_travel(struct worker *worker, struct trip *trip, uint32_t start);

#endif
