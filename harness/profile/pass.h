/* One run of a profile: a checked replay in a child, which measures one kind of thing. */
#ifndef PROFILE_PASS_H
#define PROFILE_PASS_H

#include "profile/profile.h"

enum pass_kind { PASS_TICKS, PASS_ZONES, PASS_SNAPSHOTS };

/* A tick and its hash; or in PASS_SNAPSHOTS, a save and a load. */
struct times {
    uint64_t first_ns, second_ns;
};

static inline struct times times_lowest(struct times a, struct times b)
{
    return (struct times){a.first_ns < b.first_ns ? a.first_ns : b.first_ns,
                          a.second_ns < b.second_ns ? a.second_ns : b.second_ns};
}

/* It is shared with the child. */
struct pass_facts {
    uint64_t first_tick; /* that was measured */
    uint64_t snapshot_bytes;
    bool can_save, can_load;
    _Atomic bool marks_zones; /* known only after round 0 */
};

struct pass {
    enum pass_kind kind;
    uint32_t round;
    const struct profile *profile;
    const struct build_profile *build; /* with its ticks' figures, unless those are being taken */
    const struct stage *stage;
    struct recording *recording;
    uint64_t last_tick; /* UINT64_MAX for all */

    struct output *times; /* a scratch file that gets a `struct times` for each measurement */
    struct pass_facts *facts;
};

/* A child's work, whose context is a struct pass. */
void pass_work(void *pass, struct watch *watch);

#endif
