/* Causes that no flag can switch off. One is named only if the targets split exactly as their
 * probes for that trait do, and the code that leads to the differing fields has the trait in it. */
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "matrix/build.h"
#include "matrix/cause.h"
#include "matrix/slice.h"

struct trait {
    const char *cause, *split, *fit, *fix;
    bool (*is_shared)(const struct traits *a, const struct traits *b);
    bool (*find)(const struct slice *slice, struct frame *site);
};

static bool share_order(const struct traits *a, const struct traits *b)
{
    return a->evaluates_left_first == b->evaluates_left_first;
}

static bool share_width(const struct traits *a, const struct traits *b)
{
    return a->long_size == b->long_size;
}

static const struct trait traits[] = {
    {"argument-order", "the order in which they evaluate arguments",
     "a call's arguments have side effects", "give each argument a statement of its own",
     share_order, slice_find_unordered_call},
    {"long-width", "the width of long", "long is used", "use int32_t or int64_t in place of long",
     share_width, slice_find_long},
};

enum { TRAIT_COUNT = sizeof traits / sizeof *traits, FEWEST_WITNESSES = 4 };

/* A target that strayed earlier tells nothing of this tick, nor does one that has another cause. */
static bool splits_by(const struct matrix *matrix, const struct row *row, const struct trait *trait)
{
    const struct traits *reference = &matrix->rows[row->reference].outcome.traits;
    uint64_t tick = row->outcome.result.tick;
    if (trait->is_shared(&row->outcome.traits, reference)) return false;
    for (size_t i = 0; i < matrix->count; i++) {
        const struct row *other = &matrix->rows[i];
        if (!other->has_run || outcome_first_bad(&other->outcome) < tick) continue;
        bool differs = outcome_first_bad(&other->outcome) == tick;
        bool should_differ = !trait->is_shared(&other->outcome.traits, reference);
        if (differs != should_differ && !(differs && other->is_explained)) return false;
    }
    return true;
}

void cause_by_inference(const struct workshop *shop, struct matrix *matrix, struct row *row)
{
    const struct trait *splitting[TRAIT_COUNT];
    size_t count = 0;
    for (size_t i = 0; row->reference != NO_TARGET && i < TRAIT_COUNT; i++)
        if (splits_by(matrix, row, &traits[i])) splitting[count++] = &traits[i];
    struct slice *slice = count > 0 ? slice_new(shop->recipe) : NULL;
    if (!slice) return;
    struct cause cause = {0};
    for (size_t i = 0; i < count; i++) {
        if (!splitting[i]->find(slice, &cause.site)) continue;
        cause_add(&cause, splitting[i]->cause, splitting[i]->fix);
        text_append(cause.evidence, sizeof cause.evidence,
                    "%sthe targets split by %s, and %s on the way to the fields",
                    *cause.evidence ? "; " : "", splitting[i]->split, splitting[i]->fit);
    }
    slice_free(slice);
    cause.is_suspicion = cause.count != 1;
    /* Among two or three targets, some trait or other will split them by chance. */
    size_t witnesses = 0;
    for (size_t i = 0; i < matrix->count; i++)
        witnesses += matrix->rows[i].has_run && !matrix->rows[i].target->is_native;
    if (cause.count == 0 && count == 1 && row->cause.count == 0 && witnesses >= FEWEST_WITNESSES) {
        cause_add(&cause, splitting[0]->cause, splitting[0]->fix);
        text_append(cause.evidence, sizeof cause.evidence,
                    "the targets split by %s, but no line was found to fit", splitting[0]->split);
    }
    if (cause.count > 0) row->cause = cause;
}
