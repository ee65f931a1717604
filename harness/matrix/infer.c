/* Causes that no flag can switch off. One is named only if the targets split exactly as their
 * probes for that trait do, and the code that leads to the differing fields has the trait in it. */
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "hunt/bisect/trace.h"
#include "matrix/build.h"
#include "matrix/cause.h"
#include "matrix/slice.h"

struct trait {
    const char *cause, *split, *fit, *fix;
    bool (*is_shared)(const struct traits *a, const struct traits *b);
    bool (*find)(const struct slice *slice, struct frame *site);
    bool is_common; /* most code has it, so it comes last and is only ever suspected */
};

static bool share_order(const struct traits *a, const struct traits *b)
{
    return a->evaluates_left_first == b->evaluates_left_first;
}

static bool share_width(const struct traits *a, const struct traits *b)
{
    return a->long_size == b->long_size;
}

static bool share_size(const struct traits *a, const struct traits *b)
{
    return a->size_size == b->size_size;
}

static const struct trait traits[] = {
    {"argument-order", "the order in which they evaluate arguments",
     "a call's arguments have side effects", "give each argument a statement of its own",
     share_order, slice_find_unordered_call, false},
    {"long-width", "the width of long", "long is used", "use int32_t or int64_t in place of long",
     share_width, slice_find_long, false},
    {"long-width", "the width of size_t", "size_t or its like is used",
     "do that arithmetic in uint32_t or uint64_t, not in size_t", share_size, slice_find_size,
     true},
};

enum { TRAIT_COUNT = sizeof traits / sizeof *traits, FEWEST_WITNESSES = 4 };

/* Nobody asked about a hidden target, so its experiments are done only now. */
static bool has_other_cause(const struct workshop *shop, const struct matrix *matrix,
                            const struct row *other, int reference)
{
    if (!other->target->is_hidden) return other->is_explained;
    struct row copy = *other;
    copy.reference = reference;
    cause_by_experiment(shop, matrix, &copy);
    return copy.is_explained;
}

/* A target that strayed earlier tells nothing of this tick, nor does one that has another cause. */
static bool splits_by(const struct workshop *shop, const struct matrix *matrix,
                      const struct row *row, const struct trait *trait)
{
    const struct traits *reference = &matrix->rows[row->reference].outcome.traits;
    uint64_t tick = row->outcome.result.tick;
    if (trait->is_shared(&row->outcome.traits, reference)) return false;
    for (size_t i = 0; i < matrix->count; i++) {
        const struct row *other = &matrix->rows[i];
        if (!other->has_run || outcome_first_bad(&other->outcome) < tick) continue;
        bool differs = outcome_first_bad(&other->outcome) == tick;
        bool should_differ = !trait->is_shared(&other->outcome.traits, reference);
        if (differs != should_differ &&
            !(differs && has_other_cause(shop, matrix, other, row->reference)))
            return false;
    }
    return true;
}

/* Unoptimised, each store has its own line and every caller its frame. */
static bool find_module(const struct workshop *shop, const struct row *row, struct sim_ref *sim)
{
    struct file_path folder = path_format("%s/module-%s", shop->scratch.text, row->target->name);
    struct build_def def = {
        .shop = shop, .target = target_builtin(0), .folder = folder.text, .as_module = true};
    struct build build;
    struct problem ignored;
    if (mkdir(folder.text, 0777) != 0 || !build_program(&def, &build, &ignored))
        return shop->recipe->module && sim_ref_parse(sim, shop->recipe->module, &ignored);
    sim->kind = build.has_own_loop ? SIM_PROGRAM : SIM_MODULE;
    text_copy(sim->name, sizeof sim->name, build.program.text);
    return true;
}

static void slice_stores(const struct workshop *shop, const struct row *row, struct slice *slice)
{
    const struct result *result = &row->outcome.result;
    struct stage stage = {.content = *shop->content};
    if (result->fields_tick != result->tick || !find_module(shop, row, &stage.sim)) return;
    struct kept_recording file = {.given = shop->stored.text};
    struct trace_def def = {.file = &file,
                            .stage = &stage,
                            .label = row->target->name,
                            .timeout_s = shop->timeout_s,
                            .tick = result->tick,
                            .fields = &result->fields};
    struct trace trace = {0};
    struct result unheard = {0};
    trace_run(&def, &trace, &unheard);
    const struct origin *origins = BUFFER_ITEMS(trace.origins, struct origin);
    for (size_t i = 0; i < BUFFER_COUNT(trace.origins, struct origin); i++)
        for (uint32_t j = 0; j < origins[i].site.frame_count; j++)
            slice_add_line(slice, &origins[i].site.frames[j]);
    trace_free(&trace);
    slice_grow(slice);
}

void cause_by_inference(const struct workshop *shop, struct matrix *matrix, struct row *row)
{
    const struct trait *splitting[TRAIT_COUNT];
    size_t count = 0;
    for (size_t i = 0; row->reference != NO_TARGET && i < TRAIT_COUNT; i++)
        if (splits_by(shop, matrix, row, &traits[i])) splitting[count++] = &traits[i];
    struct slice *slice = count > 0 ? slice_new(shop->recipe) : NULL;
    if (!slice) return;
    slice_stores(shop, row, slice);
    struct cause cause = {0};
    bool is_weak = false;
    for (size_t i = 0; i < count; i++) {
        if ((splitting[i]->is_common && cause.count + row->cause.count > 0) ||
            !splitting[i]->find(slice, &cause.site))
            continue;
        is_weak = splitting[i]->is_common;
        cause_add(&cause, splitting[i]->cause, splitting[i]->fix);
        text_append(cause.evidence, sizeof cause.evidence,
                    "%sthe targets split by %s, and %s on the way to the fields",
                    *cause.evidence ? "; " : "", splitting[i]->split, splitting[i]->fit);
    }
    slice_free(slice);
    cause.is_suspicion = cause.count != 1 || is_weak;
    if (count > 1 && splitting[count - 1]->is_common) count--;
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
