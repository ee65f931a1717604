/* Evidence from a sanitized build: which line overflowed, or cast a float out of range, and when.
 */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "matrix/cause.h"
#include "matrix/change.h"
#include "matrix/trial.h"

/* The saturating build's differences, held against the target's. */
struct overlap {
    const struct differences *fields;
    bool shares_field, shares_value;
};

static const struct row *find_row(const struct matrix *matrix, const char *name)
{
    for (size_t i = 0; i < matrix->count; i++)
        if (strcmp(matrix->rows[i].target->name, name) == 0 && !matrix->rows[i].is_skipped)
            return &matrix->rows[i];
    return NULL;
}

/* Only a run that keeps to the recording up to the tick says anything about that tick. */
static bool run_up_to(const struct workshop *shop, const struct row *row, unsigned changes,
                      uint64_t tick, struct outcome *outcome)
{
    if (!row) return false;
    trial_run(shop,
              &(struct trial_def){.target = row->target, .changes = changes, .last_tick = tick},
              outcome);
    return outcome_ran(outcome) &&
           (changes == CHANGE_BIT(CHANGE_SATURATION) || outcome_first_bad(outcome) >= tick);
}

static struct frame frame_of(const struct undefined *undefined)
{
    struct frame frame = {.line = undefined->line};
    text_copy(frame.file, sizeof frame.file, undefined->file);
    return frame;
}

/* Of those seen from `since` on, the one that began the latest. */
static const struct undefined *find_newest(const struct outcome *outcome, bool is_cast,
                                           uint64_t since)
{
    const struct undefined *newest = NULL;
    for (uint32_t i = 0; i < outcome->undefined_count; i++) {
        const struct undefined *seen = &outcome->undefined[i];
        if ((seen->kind != UNDEFINED_OVERFLOW) != is_cast || seen->last_tick < since) continue;
        if (!newest || seen->first_tick > newest->first_tick) newest = seen;
    }
    return newest;
}

/* clang goes first, since gcc folds some overflows away before it checks them. */
static bool sanitize(const struct workshop *shop, const struct matrix *matrix,
                     const struct row *row, bool is_cast, struct undefined *found)
{
    const struct row *candidates[] = {find_row(matrix, "clang"), find_row(matrix, "gcc-O0"),
                                      is_cast ? NULL : row};
    uint64_t tick = row->outcome.result.tick;
    for (size_t i = 0; i < sizeof candidates / sizeof(void *); i++) {
        struct outcome outcome;
        if (!run_up_to(shop, candidates[i], CHANGE_BIT(CHANGE_SANITIZER), tick, &outcome)) continue;
        const struct undefined *newest = find_newest(&outcome, is_cast, tick);
        if (!newest && is_cast) break;
        if (!newest) continue;
        *found = *newest;
        return true;
    }
    return false;
}

bool find_overflow(const struct workshop *shop, const struct matrix *matrix, const struct row *row,
                   struct frame *site)
{
    struct undefined overflow;
    if (!sanitize(shop, matrix, row, false, &overflow)) return false;
    *site = frame_of(&overflow);
    return true;
}

static void note_overlap(void *context, const struct difference *difference)
{
    struct overlap *overlap = context;
    for (uint32_t i = 0; i < overlap->fields->count; i++) {
        const struct difference *known = &overlap->fields->items[i];
        if (strcmp(known->path, difference->path) != 0) continue;
        overlap->shares_field = true;
        overlap->shares_value |= strcmp(known->values[1].text, difference->values[1].text) == 0;
    }
}

/* clang can make such casts saturate. If that changes the very fields that differ, they hang on the
 * cast. A cast that has done so for many ticks, alike on both targets, proves nothing by that. */
static bool cast_decides(const struct workshop *shop, const struct matrix *matrix,
                         const struct row *row, const struct undefined *cast)
{
    const struct row *clang = find_row(matrix, "clang");
    uint64_t tick = row->outcome.result.tick;
    struct overlap overlap = {&row->outcome.result.fields, false, false};
    struct outcome plain;
    struct outcome saturating;
    if (!run_up_to(shop, clang, 0, tick, &plain) ||
        !run_up_to(shop, clang, CHANGE_BIT(CHANGE_SATURATION), tick, &saturating) ||
        !outcomes_diff(&plain, &saturating, tick, note_overlap, &overlap))
        return false;
    bool is_new =
        cast->first_tick == tick || outcomes_first_difference(&plain, &saturating) == tick;
    return overlap.shares_value || (overlap.shares_field && is_new);
}

bool cause_by_cast(const struct workshop *shop, const struct matrix *matrix, const struct row *row,
                   struct cause *cause)
{
    struct undefined cast;
    if (!sanitize(shop, matrix, row, true, &cast)) return false;
    *cause = (struct cause){.site = frame_of(&cast),
                            .is_suspicion = !cast_decides(shop, matrix, row, &cast)};
    cause_add(cause, change_defs[CHANGE_SATURATION].cause, change_defs[CHANGE_SATURATION].fix);
    text_append(cause->evidence, sizeof cause->evidence,
                "a sanitizer sees a float cast to an integer that cannot hold it in tick %" PRIu64
                "%s",
                row->outcome.result.tick,
                cause->is_suspicion ? "" : ", and the fields change with how that cast is done");
    return true;
}
