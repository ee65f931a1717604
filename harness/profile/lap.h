/* One run of a profile: a checked replay in a child, which measures one kind of thing. */
#ifndef PROFILE_LAP_H
#define PROFILE_LAP_H

#include "profile/sieve.h"

enum lap_kind { LAP_TICKS, LAP_ZONES, LAP_SNAPSHOTS };

/* A tick and its hash; or in LAP_SNAPSHOTS, a save and a load. */
struct times {
    uint64_t first_ns, second_ns;
};

static inline struct times times_lowest(struct times a, struct times b)
{
    return (struct times){a.first_ns < b.first_ns ? a.first_ns : b.first_ns,
                          a.second_ns < b.second_ns ? a.second_ns : b.second_ns};
}

/* It is shared with the child. */
struct lap_facts {
    uint64_t first_tick; /* that was measured */
    uint64_t snapshot_bytes;
    bool can_save, can_load;
    _Atomic bool marks_zones; /* known only after round 0 */
};

struct lap {
    enum lap_kind kind;
    uint32_t round;
    struct stage stage;              /* a copy, which owns nothing */
    struct kept_recording recording; /* likewise */
    uint64_t since, last_tick;       /* the latter is UINT64_MAX for all */
    struct output times;             /* a scratch file that gets each measurement */
    struct lap_facts *facts;

    uint64_t ticks;        /* for LAP_SNAPSHOTS: how many are measured */
    struct sieve_def keep; /* for LAP_ZONES */
};

/* A child's work, whose context is a struct lap. */
void lap_run(void *context, struct watch *watch);

/* The same for a game with its own loop, which is timed in its own process; and that process's
 * part.
 */
void lap_run_abroad(void *context, struct watch *watch);
void lap_run_inside(void *root, struct inside *inside, struct watch *watch);

#endif
