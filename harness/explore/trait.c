#include "explore/trait.h"

#include <math.h>

#include "explore/table.h"

/* Bits set in `values_seen`: about 16 and 48 different values. */
enum { FEW_VALUES = 14, MANY_VALUES = 34 };
enum { MOST_STEPS = 1024, MOST_COUNTED = 1 << 17 };
enum { ENOUGH_CHANGES = 4096, MOST_EXPONENT = 1000, SURE_ECHO_SCORE = 6 };

static int spread(const struct trait *trait)
{
    return __builtin_popcountll(trait->values_seen);
}

static bool goes_one_way(const struct trait *trait)
{
    return trait->ups > 16 * trait->downs || trait->downs > 16 * trait->ups;
}

static void learn_step(struct trait *trait, double change, bool is_new)
{
    int exponent = ilogb(change);
    if (exponent < -MOST_EXPONENT || exponent > MOST_EXPONENT) return;
    /* It creeps towards the median of the steps that break new ground, so that a teleport hardly
     * moves it, and a setback not at all. */
    if (trait->changes == 1) trait->step = exponent;
    if (is_new) trait->step += (exponent > trait->step) - (exponent < trait->step);
    if (exponent > trait->step) return;
    trait->ups += change > 0;
    trait->downs += change < 0;
}

/* A number that glides starts from rest, with steps far shorter than its usual ones. So its grain
 * grows with a length that about 19 steps in 20 stay within. Returns whether it has. */
static bool learn_stride(struct trait *trait, double length)
{
    if (trait->stride == 0) trait->stride = length;
    trait->stride *= length > trait->stride ? 1.02 : 0.999;
    if (!(trait->flags & TRAIT_GRAINED) || trait->stride < ldexp(3, trait->grain)) return false;
    bool is_wide = trait->grain < 0 || ldexp(trait->high - trait->low, -trait->grain) > MOST_STEPS;
    if (!is_wide || trait->grain >= MOST_EXPONENT) return false;
    trait->grain++;
    return true;
}

/* Early play is mostly at the start, from where a coordinate can only go one way. Returns whether
 * it has just been seen through. */
static bool turns_back(struct trait *trait, double change)
{
    if (!goes_one_way(trait) || trait->ups + trait->downs >= MOST_COUNTED) return false;
    learn_step(trait, change, false);
    return !goes_one_way(trait);
}

bool trait_learn(struct trait *trait, struct reading before, struct reading after, uint64_t tick)
{
    uint64_t value_bit = (uint64_t)1 << key_of(after.bits, 0) % 64;
    bool is_new = !(trait->values_seen & value_bit);
    bool has_grown = learn_stride(trait, fabs(after.number - before.number));
    trait->flags |= after.number > before.number ? TRAIT_HAS_RISEN : TRAIT_HAS_FALLEN;
    bool is_within = after.number >= trait->low && after.number <= trait->high;
    if (trait->changes >= ENOUGH_CHANGES && !is_new && is_within)
        return turns_back(trait, after.number - before.number) || has_grown;
    if (trait->changes++ == 0) trait->low = trait->high = before.number;
    trait->values_seen |= value_bit;
    if (after.number < trait->low) trait->low = after.number;
    if (after.number > trait->high) trait->high = after.number;

    double change = after.number - before.number;
    double lead = after.number - (double)tick;
    bool sets_flags = __builtin_popcountll(before.bits ^ after.bits) <= 2;
    trait->jumps += !sets_flags && fabs(change) > (trait->high - trait->low) / 5;
    trait->stamps += change > 1 && lead == trait->lead && after.number != trait->latest;
    trait->latest = after.number;
    trait->lead = lead;
    learn_step(trait, change, is_new);
    if (!(trait->flags & TRAIT_GRAINED) && spread(trait) >= MANY_VALUES) {
        trait->grain = trait->step;
        trait->flags |= TRAIT_GRAINED;
    }
    return is_new || has_grown || (trait->changes & (trait->changes - 1)) == 0;
}

static bool is_clock(const struct trait *trait)
{
    /* A slow clock strikes once in a study at most, as does a round that begins by itself. What
     * only goes the other way with hands off is progress that time takes back. */
    bool drifts = trait->flags & (trait->ups > trait->downs ? TRAIT_RISES : TRAIT_FALLS);
    bool creeps = drifts && goes_one_way(trait) && spread(trait) > FEW_VALUES / 2;
    if ((trait->flags & TRAIT_RESTLESS || creeps) && !(trait->flags & TRAIT_STEERED)) return true;
    if (trait->flags & TRAIT_CEASELESS && goes_one_way(trait)) return true;
    return trait->stamps >= 8 && trait->stamps > trait->changes / 4 && spread(trait) > FEW_VALUES;
}

/* Numbers in no order can still be rooms or states of a machine, if there are not too many. */
static bool is_generator(const struct trait *trait)
{
    enum { MOST_ROOMS = 1024 };
    if (spread(trait) < MANY_VALUES || trait->jumps < trait->changes * 2 / 5) return false;
    return trait->flags & TRAIT_CEASELESS || trait->high - trait->low > MOST_ROOMS ||
           trait->grain < 0;
}

enum role trait_role(const struct trait *trait)
{
    if (is_clock(trait) || is_generator(trait) || trait->echo_score >= SURE_ECHO_SCORE)
        return ROLE_NOISE;
    if (spread(trait) <= FEW_VALUES) return ROLE_MODE;
    return goes_one_way(trait) ? ROLE_TALLY : ROLE_NUMBER;
}

bool trait_cycles(const struct trait *trait)
{
    enum { LONGEST_CYCLE = 1024 };
    return trait->flags & TRAIT_HAS_RISEN && trait->flags & TRAIT_HAS_FALLEN &&
           trait->high - trait->low <= LONGEST_CYCLE &&
           (is_clock(trait) || trait_role(trait) == ROLE_TALLY);
}

bool trait_leaps(const struct trait *trait, struct reading before, struct reading after)
{
    enum { LEAP_BITS = 6 };
    return trait->flags & TRAIT_GRAINED &&
           fabs(after.number - before.number) >= ldexp(1, trait->grain + LEAP_BITS);
}

double trait_reach_ticks(const struct trait *trait)
{
    enum { SHORTEST = 8, USUAL = 64, LONGEST = 512 };
    if (!trait_glides(trait) || trait->stride <= 0) return USUAL;
    return fmin(fmax((trait->high - trait->low) / trait->stride, SHORTEST), LONGEST);
}

int trait_scales(const struct trait *trait)
{
    enum { FEWEST_CLASSES = 5 };
    if (!(trait->flags & TRAIT_GRAINED)) return 0;
    double classes = ldexp(trait->high - trait->low, -trait->grain);
    int scales = 0;
    while (scales < MOST_SCALES && classes >= FEWEST_CLASSES << SCALE_BITS * (scales + 1)) scales++;
    return scales;
}

uint64_t trait_class(const struct trait *trait, struct reading value, int blur)
{
    if (!(trait->flags & TRAIT_GRAINED)) return value.bits;
    double scaled = floor(ldexp(value.number, -(trait->grain + blur)));
    uint64_t class = fabs(scaled) < 0x1p52 ? (uint64_t)(int64_t)scaled : value.bits;
    return class + ((uint64_t)(trait->grain + blur) << 53);
}
