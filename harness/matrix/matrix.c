#include "matrix/matrix.h"

#include <stdlib.h>
#include <string.h>

#include "matrix/cause.h"
#include "matrix/trial.h"
#include "os/interruption.h"
#include "run/pool.h"

/* Some rows, each of which gets a worker. */
struct round {
    const struct workshop *shop;
    struct matrix *matrix;
    void (*work)(const struct workshop *shop, struct matrix *matrix, struct row *row);
    struct progress progress;
    const char *doing;
    size_t count;
    struct row *rows[MAX_TARGETS];
};

static void work_on_row(void *context, const struct pool_task *task, struct watch *watch)
{
    const struct round *round = context;
    (void)watch;
    /* A compiler that is killed leaves its temporary files. */
    setenv("TMPDIR", round->shop->scratch.text, true);
    round->work(round->shop, round->matrix, round->rows[task->index]);
}

static void show_round(void *context, size_t done, const struct pool_task *running, size_t count)
{
    const struct round *round = context;
    (void)running;
    (void)count;
    if (round->progress.show)
        round->progress.show(round->progress.context, round->doing, done, round->count);
}

static bool run_round(struct round round, bool (*is_wanted)(const struct row *row),
                      const char *doing, struct problem *problem)
{
    round.doing = doing;
    for (size_t i = 0; i < round.matrix->count; i++)
        if (is_wanted(&round.matrix->rows[i])) round.rows[round.count++] = &round.matrix->rows[i];
    return pool_run(&(struct pool_def){.count = round.count,
                                       .tidies = true,
                                       .context = &round,
                                       .work = work_on_row,
                                       .show = show_round},
                    problem);
}

static void check_toolchain(struct row *row, const struct recipe *recipe)
{
    struct words missing = {0};
    target_missing(row->target, recipe->has_cxx, &missing);
    char names[MESSAGE_SIZE];
    words_join(&missing, " ", names, sizeof names);
    row->is_skipped = words_count(&missing) > 0;
    if (row->is_skipped)
        problem_set(&row->outcome.result.problem, VERDICT_ERROR, "%s %s",
                    row->target->file ? "this machine has no program" : "install", names);
    words_free(&missing);
}

static void run_unchanged(const struct workshop *shop, struct matrix *matrix, struct row *row)
{
    (void)matrix;
    struct problem *problem = &row->outcome.result.problem;
    trial_run(shop, &(struct trial_def){.target = row->target, .last_tick = NEVER}, &row->outcome);
    row->has_run = outcome_ran(&row->outcome);
    row->is_skipped = !row->outcome.is_built && problem->verdict == VERDICT_UNUSABLE &&
                      shop->recipe->has_cxx && row->target->cxx_limit;
    if (row->is_skipped) problem_prefix(problem, "%s; ", row->target->cxx_limit);
}

static bool is_spare(const struct row *row)
{
    return row->target->is_hidden && !row->is_skipped && !row->has_run;
}

static bool has_strayed(const struct row *row)
{
    return row_is_shown(row) && row->has_run && outcome_first_bad(&row->outcome) != NEVER;
}

/* The row that follows the recording the longest; among equals, a native one, which is quick. */
static int find_reference(const struct matrix *matrix)
{
    int best = NO_TARGET;
    uint64_t best_tick = 0;
    for (size_t i = 0; i < matrix->count; i++) {
        const struct row *row = &matrix->rows[i];
        if (!row->has_run) continue;
        uint64_t tick = outcome_first_bad(&row->outcome);
        bool is_quicker =
            best != NO_TARGET && row->target->is_native && !matrix->rows[best].target->is_native;
        if (tick < best_tick || (tick == best_tick && !is_quicker)) continue;
        best = (int)i;
        best_tick = tick;
    }
    return best;
}

/* Returns whether every row that strayed has one. */
static bool assign_references(struct matrix *matrix)
{
    int best = find_reference(matrix);
    bool have_all = true;
    for (size_t i = 0; i < matrix->count; i++) {
        struct row *row = &matrix->rows[i];
        if (!has_strayed(row)) continue;
        bool goes_further = best != NO_TARGET && outcome_first_bad(&matrix->rows[best].outcome) >
                                                     outcome_first_bad(&row->outcome);
        row->reference = goes_further ? best : NO_TARGET;
        have_all &= goes_further;
    }
    return have_all;
}

/* The recording's own sums name up to four words. Past that, the reference has the recorded state.
 */
static void name_fields(const struct workshop *shop, const struct matrix *matrix, struct row *row)
{
    struct result *result = &row->outcome.result;
    if (result->problem.verdict != VERDICT_DIVERGED || row->reference == NO_TARGET ||
        (result->fields.total > 0 && result->fields_tick == result->tick))
        return;
    struct outcome reference;
    struct differences fields = {0};
    struct trial_def def = {.target = matrix->rows[row->reference].target,
                            .last_tick = result->tick};
    trial_run(shop, &def, &reference);
    if (!outcome_ran(&reference) || outcome_first_bad(&reference) != NEVER ||
        !outcomes_diff(&reference, &row->outcome, result->tick, differences_add, &fields) ||
        fields.total == 0)
        return;
    result->fields = fields;
    result->fields_tick = result->tick;
}

static void investigate(const struct workshop *shop, struct matrix *matrix, struct row *row)
{
    name_fields(shop, matrix, row);
    cause_by_experiment(shop, matrix, row);
}

static bool is_unexplained(const struct row *row)
{
    return has_strayed(row) && !row->is_explained;
}

static void group_rows(struct matrix *matrix)
{
    int groups = 0;
    for (size_t i = 0; i < matrix->count; i++) {
        struct row *row = &matrix->rows[i];
        if (!row_is_shown(row) || !row->has_run) continue;
        for (size_t j = 0; j < i && !row->group; j++) {
            const struct outcome *other = &matrix->rows[j].outcome;
            if (other->trace == row->outcome.trace &&
                other->result.problem.verdict == row->outcome.result.problem.verdict &&
                other->result.tick == row->outcome.result.tick)
                row->group = matrix->rows[j].group;
        }
        if (!row->group) row->group = ++groups;
    }
}

static bool keep_recordings(const struct matrix *matrix, const char *folder,
                            struct problem *problem)
{
    for (size_t i = 0; i < matrix->count; i++) {
        const struct row *row = &matrix->rows[i];
        if (!row_is_shown(row) || !row->has_run || row->outcome.states == 0) continue;
        struct mapping bytes;
        bool kept = mapping_open(&bytes, path_format("%s/recording", row->outcome.folder.text).text,
                                 problem) &&
                    file_write(path_format("%s/%s.simrec", folder, row->target->name).text,
                               bytes.data, bytes.size, problem);
        mapping_close(&bytes);
        if (!kept) return false;
    }
    return true;
}

static bool run_rounds(const struct matrix_def *def, const struct workshop *shop,
                       struct matrix *matrix, struct problem *problem)
{
    struct round round = {
        .shop = shop, .matrix = matrix, .work = run_unchanged, .progress = def->progress};
    if (!run_round(round, row_is_shown, "building and running targets", problem) ||
        (def->keep_folder && !keep_recordings(matrix, def->keep_folder, problem)))
        return false;
    group_rows(matrix);
    if (!assign_references(matrix) &&
        !run_round(round, is_spare, "looking for a build that matches", problem))
        return false;
    assign_references(matrix);
    round.work = investigate;
    if (!run_round(round, has_strayed, "experimenting", problem)) return false;
    /* With few targets, a trait may split them by chance. */
    bool needs_witnesses = false;
    for (size_t i = 0; i < matrix->count; i++) needs_witnesses |= is_unexplained(&matrix->rows[i]);
    round.work = run_unchanged;
    if (needs_witnesses && !run_round(round, is_spare, "running more targets", problem))
        return false;
    round.work = cause_by_inference;
    return run_round(round, is_unexplained, "looking at the source", problem);
}

struct matrix *matrix_run(const struct matrix_def *def, struct problem *problem)
{
    struct matrix *matrix = shared_memory(sizeof *matrix);
    if (!matrix) {
        problem_set(problem, VERDICT_ERROR, "out of memory");
        return NULL;
    }
    matrix->count = def->targets->count;
    for (size_t i = 0; i < matrix->count; i++) {
        matrix->rows[i].target = &def->targets->items[i];
        matrix->rows[i].reference = NO_TARGET;
        check_toolchain(&matrix->rows[i], def->recipe);
    }
    struct workshop shop = {.targets = def->targets,
                            .recipe = def->recipe,
                            .header = def->recording->header,
                            .content = def->content,
                            .timeout_s = def->timeout_s > 0 ? def->timeout_s : DEFAULT_TIMEOUT_S,
                            .keeps_recordings = def->keep_folder != NULL};
    sigset_t signals;
    interruption_defer(&signals);
    bool done =
        workshop_open(&shop, def->recording, problem) && run_rounds(def, &shop, matrix, problem);
    workshop_close(&shop);
    interruption_allow(&signals);
    if (done) return matrix;
    matrix_free(matrix);
    return NULL;
}

void matrix_free(struct matrix *matrix)
{
    if (matrix) shared_memory_free(matrix, sizeof *matrix);
}
