/* A game that can be put at any node of the archive: from a snapshot if it has one nearby, and by
 * playing the way there if not. Child only; failure is as in run/game.h, and running out of ticks
 * is a failure that sets no verdict. */
#ifndef EXPLORE_WALKER_H
#define EXPLORE_WALKER_H

#include "explore/post.h"
#include "format/seats.h"
#include "recorder/imager.h"
#include "recorder/input_adapter.h"
#include "run/instance.h"

struct walker {
    const struct post *post;
    struct game game;
    struct instance instance;
    struct imager imager;
    struct imager shared; /* with two builds: hashes as both can */
    struct input_adapter adapter;
    struct seats seats; /* for reading rows into */
    uint32_t tick;
    uint32_t node; /* at which it stands, or NOWHERE */
    bool has_snapshots;
    bool has_strayed; /* the way to a node did not lead to that node's state */

    /* The latest snapshots lie in a ring. Places in it count up for ever. */
    uint8_t *ring;
    uint64_t ring_end;
    uint64_t *places; /* by node; one more than its snapshot's place, or 0 */
    struct snapshot root, scratch;
    struct buffer chain;
};

#define NOWHERE UINT32_MAX

/* It stands at the root then. It must not move, and needs closing on failure too. */
bool walker_open(struct walker *walker, const struct post *post, struct watch *watch);
void walker_close(struct walker *walker);

bool walker_go(struct walker *walker, uint32_t node);
bool walker_step(struct walker *walker, const simctl_input *inputs);

/* Says that it stands at a node, and keeps a snapshot of that. */
bool walker_arrive(struct walker *walker, uint32_t node);

/* Puts a new state from `init` in place of the one it has. */
bool walker_renew(struct walker *walker);

/* Raises ALARM_INVARIANT for a broken rule that is not yet known. */
bool walker_keeps_rules(struct walker *walker, bool *kept);

/* The same for rules that differ only in their numbers. */
uint64_t rule_key(const char *rule);

bool walker_lacks_memory(struct walker *walker);

#endif
