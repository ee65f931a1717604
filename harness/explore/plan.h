/* Which of a state's numbers the search watches, and in which combinations. One worker's. */
#ifndef EXPLORE_PLAN_H
#define EXPLORE_PLAN_H

#include "explore/archive.h"
#include "explore/sight.h"

enum { COMBINATION_SLOTS = 3, MOST_CORE = 64, MOST_LANDMARKS = 96, SMALLEST_GRID = 3 };

/* What a group is about, which decides its share of the search. */
enum tier {
    TIER_UNUSED, /* it has turned out to be noise */
    TIER_SINGLE,
    TIER_NEIGHBOURS, /* as x and y */
    TIER_PAIR,       /* any other two or three */
    TIER_WHOLE,
    TIER_FINE,  /* there is a coarser view of the same */
    TIER_ASIDE, /* scenery and tallies */
    TIER_COUNT
};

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
    bool is_mode, is_gist, is_core;  /* see struct plan */
};

struct combination {
    uint32_t slots[COMBINATION_SLOTS];
    uint8_t blurs[COMBINATION_SLOTS];
    uint32_t count;
    uint32_t group;
    uint32_t group_in_mode; /* for the same again in each mode of the game; or NO_GROUP */
    float reach_ticks;      /* of a landmark: about how long it takes to cross its range */
};

/* Numbers that count all together. */
struct ensemble {
    uint32_t slots[MOST_CORE];
    uint32_t count, group;
};

struct plan {
    uint32_t players;
    struct buffer watched;           /* one for each slot */
    struct buffer masks[PACE_COUNT]; /* as long as the sight, in whole words */
    struct buffer first_slots;       /* for each word, of the slots that touch it */
    struct buffer combinations, links;
    /* The numbers with few values that seldom change, such as a level or a key, are the game's
     * mode. `whole` is all of its core, and `gist` that without what only flickers, as the way one
     * faces. */
    struct ensemble mode, gist, whole;
    /* For the fine sweep alone (explore/exact.h): the core, the tallies that start over, and past
     * `exact_steered`, the clocks that do. */
    struct ensemble exact;
    uint32_t exact_steered;
    /* Their cells are the *landmarks*: broad facts, such as "has the red key" or "x is about 40".
     */
    struct combination landmarks[MOST_LANDMARKS];
    uint32_t landmark_count;
    uint32_t code_group;
    bool glides;  /* some of the core does */
    bool is_busy; /* too much changes in a tick to look at it all each time */
    uint8_t tiers[MOST_GROUPS];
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

static inline uint32_t plan_slot_count(const struct plan *plan)
{
    return (uint32_t)BUFFER_COUNT(plan->watched, struct watched);
}

/* The group that has a cell for each state worth telling apart, or NO_GROUP. */
static inline uint32_t plan_grid_group(const struct plan *plan)
{
    return plan->gist.count > 0 ? plan->gist.group : plan->whole.group;
}

static inline uint32_t plan_mesh_group(const struct plan *plan, enum mesh mesh)
{
    return mesh == MESH_FINE ? plan->exact.group : plan_grid_group(plan);
}

#endif
