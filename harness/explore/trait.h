/* How one number in the state behaves, and from that, whether its values are progress or noise. */
#ifndef EXPLORE_TRAIT_H
#define EXPLORE_TRAIT_H

#include <stdbool.h>
#include <stdint.h>

/* What a study found. It plays from one state with hands off, and then with hands on. */
enum {
    TRAIT_RESTLESS = 1 << 0,  /* it changed again and again with hands off */
    TRAIT_CEASELESS = 1 << 1, /* on every tick, even */
    TRAIT_STEERED = 1 << 2,   /* input made a difference to it */
    TRAIT_RISES = 1 << 3,     /* it went up at least once with hands off */
    TRAIT_GRAINED = 1 << 4,   /* it has many values, and `grain` is settled */
    TRAIT_FLICKERS = 1 << 5,  /* it has been seen to change often, with hands on */
    TRAIT_FALLS = 1 << 6,     /* it went down at least once with hands off */
    TRAIT_HAS_RISEN = 1 << 7, /* in any play */
    TRAIT_HAS_FALLEN = 1 << 8
};

enum { SCALE_BITS = 3, MOST_SCALES = 2 };

struct trait {
    uint64_t key;
    uint64_t values_seen; /* one bit for each, by hash */
    double low, high;
    double stride;       /* most of its steps are shorter */
    double latest, lead; /* its latest value, and that less the tick at which it took it */
    uint32_t flags;
    uint32_t lively_changes; /* in the studies, with hands on */
    uint32_t idle_changes;   /* with hands off, once things have had time to come to rest */
    int32_t echo_score; /* up for each of those that copied the input, and far down otherwise */
    uint32_t changes;   /* that were judged, which the next four count among */
    uint32_t jumps, stamps, ups, downs;
    int32_t step;  /* a step forward is about 2 to this power */
    int32_t grain; /* values within 2 to this power count as one */
};

/* A value, both as stored and as a number. */
struct reading {
    uint64_t bits;
    double number;
};

/* Learns from a change. Returns whether the trait's role is worth another look. */
bool trait_learn(struct trait *trait, struct reading before, struct reading after, uint64_t tick);

enum role {
    ROLE_NOISE,  /* a clock, a generator, a time stamp or a copy of the input */
    ROLE_TALLY,  /* it counts one way, through many values */
    ROLE_NUMBER, /* such as a coordinate */
    ROLE_MODE    /* it has few values */
};

enum role trait_role(const struct trait *trait);

/* Does it take values between its usual steps, as a float or a fixed-point number does? */
static inline bool trait_glides(const struct trait *trait)
{
    return trait->flags & TRAIT_GRAINED && (trait->grain < 0 || trait->grain > 2);
}

/* Is it a clock or a tally that starts over, as a timer or a charge does? */
bool trait_cycles(const struct trait *trait);

/* Is this far more than a step, as when a player is put back at the start? */
bool trait_leaps(const struct trait *trait, struct reading before, struct reading after);

/* About how long it takes to get from one end of its range to the other, within limits. */
double trait_reach_ticks(const struct trait *trait);

/* How many coarser views of it are worth having, each SCALE_BITS coarser than the last. */
int trait_scales(const struct trait *trait);

/* The same for all values that count as one. `blur` makes the grain coarser by so many bits. */
uint64_t trait_class(const struct trait *trait, struct reading value, int blur);

#endif
