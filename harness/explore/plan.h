/* Which of a state's numbers the search watches, and in which combinations. One worker's. */
#ifndef EXPLORE_PLAN_H
#define EXPLORE_PLAN_H

#include "explore/archive.h"
#include "explore/sight.h"

enum { COMBINATION_SLOTS = 3, MOST_MODES = 48, MOST_WHOLE = 32 };

/* How often a number is looked at. Each pace has a mask over the sight's bytes. */
enum pace {
    PACE_EVERY_TICK,
    PACE_NOW_AND_THEN, /* those, and the busy ones of a busy game */
    PACE_STUDY,        /* all, noise too */
    PACE_COUNT
};

/* What the plan says of one slot. */
struct watched {
    struct trait *trait; /* NULL until it has been seen to change */
    uint32_t group;
    uint32_t first_link, link_count; /* its combinations, in `links` */
    bool is_busy;                    /* it counts coarsely, and as one with its family */
    bool is_mode;
};

struct combination {
    uint32_t slots[COMBINATION_SLOTS];
    uint32_t count;
    uint32_t group;
    uint32_t group_in_mode; /* for the same again in each mode of the game; or NO_GROUP */
};

struct plan {
    struct buffer watched;           /* one for each slot */
    struct buffer masks[PACE_COUNT]; /* as long as the sight, in whole words */
    struct buffer first_slots;       /* for each word, of the slots that touch it */
    struct buffer combinations, links;
    /* The numbers with few values that seldom change, such as a level or a key, are together the
     * game's mode. `whole` is all that count, in a game that has few. */
    uint32_t modes[MOST_MODES], whole[MOST_WHOLE];
    uint32_t mode_count, whole_count;
    uint32_t mode_group, whole_group, code_group;
    bool is_busy;             /* too much changes in a tick to look at it all each time */
    bool in_use[MOST_GROUPS]; /* groups that have turned out to be noise are not */
};

/* Takes in the slots that the sight has gained. These fail only for lack of memory. */
bool plan_extend(struct plan *plan, const struct sight *sight);

/* Starts to watch a slot that has changed for the first time, if there is room. */
void plan_wake(struct plan *plan, struct archive *archive, const struct sight *sight,
               uint32_t slot);

/* Decides everything anew, from the traits as they now are. */
bool plan_revise(struct plan *plan, struct archive *archive, const struct sight *sight);

void plan_free(struct plan *plan);

static inline struct watched *plan_watched(const struct plan *plan, uint32_t slot)
{
    return BUFFER_ITEMS(plan->watched, struct watched) + slot;
}

#endif
