/* Follows a state from tick to tick, and tells what about it has never been seen. One worker's. */
#ifndef EXPLORE_NOVELTY_H
#define EXPLORE_NOVELTY_H

#include "explore/plan.h"

enum { MOST_NEWS = 256, HARD_PICKS = 3 /* of a group, for a new cell that was hard to get */ };

/* A cell that is new, or wants another node, or has just been reached much sooner than before. */
struct news {
    uint64_t key;
    uint32_t group;
    bool is_new; /* or as good as new */
};

struct landmarks {
    uint32_t count;
    uint32_t cells[MOST_LANDMARKS];
};

struct change {
    uint32_t slot;
    struct reading before, after;
};

struct novelty {
    struct archive *archive;
    struct sight sight;
    struct plan plan;
    struct buffer previous, initial; /* the sight's bytes, at the last look and at tick 0 */
    struct buffer changes;           /* at the last look */
    uint32_t tick;
    uint64_t mode;
    bool knows_mode;
    uint64_t plan_age_ticks;
    bool plan_is_stale;
    bool is_hasty;  /* this judgement passes over the groups that grow by themselves */
    enum mesh mesh; /* of the sweep that is under way; MESH_COUNT in other play */
    uint32_t cells_met, worn_cells_met; /* in the last judgement */
    bool was_set_back;                  /* likewise */
    /* Of the news that was last published: the cell that says most about it, or NULL. */
    struct cell *emblem;
    struct cell *to_sweep[MESH_COUNT]; /* and the new ones that a sweep would want; or NULL */
    double worth;
    uint32_t news_count;
    struct news news[MOST_NEWS];
};

/* Those that take an imager need what sight_look does. They fail only for lack of memory. */

/* Takes state 0. It needs freeing on failure too. */
bool novelty_open(struct novelty *novelty, struct archive *archive, const struct imager *imager,
                  uint32_t players);

/* Takes the state from which play goes on. */
bool novelty_begin(struct novelty *novelty, const struct imager *imager);

/* Takes the next state, lists its changes, and learns from them. */
bool novelty_look(struct novelty *novelty, const struct imager *imager, uint32_t tick,
                  enum pace pace);

/* Fills in the news from those changes, and from the code that ran. */
void novelty_judge(struct novelty *novelty, enum pace pace);

/* Is there news that is worth playing on for? */
bool novelty_leads_on(const struct novelty *novelty);

/* Did the last tick lead only to where the search has been many times? */
static inline bool novelty_is_worn(const struct novelty *novelty)
{
    return novelty->cells_met > 0 && novelty->worn_cells_met == novelty->cells_met;
}

/* A rare cell may have led nowhere because of what does not count, as a monster in the way. */
static inline bool novelty_is_spent(const struct novelty *novelty, const struct cell *cell)
{
    enum { RARE_VISITS = 30, SPENT_EFFORT = 100 };
    return !novelty->plan.glides && cell->visits < RARE_VISITS &&
           cell->effort > cell->renewal_effort + SPENT_EFFORT;
}

/* With the archive's lock: makes the news lead to a node. `from_group` is that of the cell which
 * the trip set out from. Returns whether any of it was new, other than to the fine sweep. */
bool novelty_publish(struct novelty *novelty, uint32_t node, uint32_t from_group);

/* Stands for the latest state, as finely as `mesh` says, but for its clocks. It is a sum over its
 * numbers. */
uint64_t novelty_key(const struct novelty *novelty);

/* Lists those that are true of the latest state. */
void novelty_landmarks(const struct novelty *novelty, struct landmarks *landmarks);

bool novelty_revise(struct novelty *novelty);
void novelty_free(struct novelty *novelty);

#endif
