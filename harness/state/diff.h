/* What differs between two states, matched by name, whatever their layouts. */
#ifndef STATE_DIFF_H
#define STATE_DIFF_H

#include "state/path.h"
#include "state/value.h"

/* A state at rest: its bytes, and what they mean. */
struct view {
    const struct layout *layout;
    const uint8_t *bytes;
};

struct difference {
    char path[PATH_SIZE];
    struct value values[2];
};

typedef void difference_visit(void *context, const struct difference *difference);

/* Visits each value that differs. With `shared_only`, a field that one side lacks is passed over;
 * otherwise it is one difference, with VALUE_MISSING on that side. */
void diff_views(struct view a, struct view b, bool shared_only, difference_visit *visit,
                void *context);

/* How many floats lie from one value to the other. False unless both are floats of one size, of at
 * most 8 bytes, and neither is a NaN. */
bool difference_ulps(const struct difference *difference, uint64_t *ulps);

/* A path with each index as a star: units[*].hp. */
void difference_pattern(const char *path, char pattern[PATH_SIZE]);

enum { DIFFERENCES_KEPT = 64, DIFFERENCE_GROUPS_KEPT = 16 };

/* The differences whose paths have one pattern. */
struct difference_group {
    char pattern[PATH_SIZE];
    uint64_t count;
    struct difference first;
};

/* The first few differences and groups of them, and how many there were. */
struct differences {
    uint64_t total;
    uint32_t count;
    struct difference items[DIFFERENCES_KEPT];
    uint32_t group_count;
    struct difference_group groups[DIFFERENCE_GROUPS_KEPT];
};

/* A difference_visit whose context is a struct differences. */
void differences_add(void *differences, const struct difference *difference);

#endif
