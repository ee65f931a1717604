#include "explore/triage.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "explore/rows.h"
#include "explore/trim.h"
#include "hunt/compare/pair.h"
#include "hunt/shrink.h"

#define LEAST_SHRINK_S 3.0
#define MOST_SHRINK_S 60.0

/* One look into a suspicion. It is too large for the stack. */
struct inquiry {
    struct search *search;
    struct output draft;
    struct testimony first, again;
    struct shrinking shrinking;
    double shrink_started_s;
};

bool triage_knows(const struct search *search, const struct bug *bug)
{
    const struct exploration *exploration = search->exploration;
    for (uint32_t i = 0; i < exploration->bug_count; i++)
        if (bugs_are_alike(&exploration->bugs[i], bug)) return true;
    return false;
}

static bool is_wanted(const struct search *search, const struct bug *bug)
{
    uint32_t count = search->exploration->bug_count;
    if (triage_knows(search, bug) || (count > 0 && search->def->stops_at_first)) return false;
    if (count == MOST_BUGS)
        result_note(search->result, "there are more findings than the %d that are kept", MOST_BUGS);
    return count < MOST_BUGS;
}

static void add_bug(struct search *search, const struct bug *bug)
{
    struct exploration *exploration = search->exploration;
    exploration->bugs[exploration->bug_count++] = *bug;
    if (bug->witness == WITNESS_CHECK && bug->kind == BUG_DESYNC)
        search->orders->trusts_rollback = true;
    if (search->def->stops_at_first) search->orders->stop = true;
}

static double shrink_time_s(const struct search *search)
{
    double deadline_s = search->orders->deadline_s;
    double left_s = deadline_s > 0 ? deadline_s - clock_seconds() : MOST_SHRINK_S;
    if (search->exploration->ending == ENDED_BY_USER || left_s < LEAST_SHRINK_S)
        return LEAST_SHRINK_S;
    return left_s < MOST_SHRINK_S ? left_s : MOST_SHRINK_S;
}

static void hear(const struct search *search, const char *file, enum witness witness, uint32_t side,
                 struct testimony *testimony)
{
    if (witness == WITNESS_REPLAY) witness_replay(search, file, side, 0, NULL, testimony);
    if (witness == WITNESS_CHECK) witness_check(search, file, side, NULL, testimony);
    if (witness == WITNESS_COMPARE) witness_compare(search, file, testimony);
}

/* If the testimony has the bug, takes its tick and its words from there. */
static bool restate(struct bug *bug, const struct testimony *testimony)
{
    for (uint32_t i = 0; i < testimony->count; i++) {
        const struct bug *told = &testimony->bugs[i];
        if (!bugs_are_alike(told, bug)) continue;
        bug->tick = told->tick;
        text_copy(bug->subject, sizeof bug->subject, told->subject);
        text_copy(bug->message, sizeof bug->message, told->message);
        return true;
    }
    return false;
}

/* Records the draft on the bug's build, as its file. With `must_show`, only if it shows the bug. */
static bool record(struct inquiry *inquiry, const char *draft, uint64_t last_tick, bool must_show,
                   struct bug *bug)
{
    struct search *search = inquiry->search;
    struct problem *problem = &search->result->problem;
    struct output out;
    if (must_show) hear(search, draft, bug->witness, bug->side, &inquiry->again);
    if (must_show && !restate(bug, &inquiry->again)) return true;
    bool ok = output_open(&out, bug->file, problem);
    if (ok && !(ok = witness_replay(search, draft, bug->side, last_tick, &out, &inquiry->again)))
        problem_set(problem, VERDICT_ERROR, "cannot record %s: %s", bug->file,
                    inquiry->again.run.result.problem.message);
    ok = ok && output_commit(&out, false, problem);
    output_close(&out);
    return ok;
}

static bool trim(struct inquiry *inquiry, const struct buffer *all_rows, uint32_t index,
                 struct bug *bug)
{
    struct search *search = inquiry->search;
    struct buffer rows = {0};
    struct output draft = {0};
    bool ok = buffer_append(&rows, all_rows->data, all_rows->size) ||
              FAIL_MEMORY(&search->result->problem);
    if (ok)
        trim_rows(search, bug, inquiry->first.passes[index], inquiry->first.last_ticks[index],
                  shrink_time_s(search), &rows);
    if (ok && rows.size < all_rows->size)
        ok = draft_write(search, &rows, &draft, &search->result->problem) &&
             record(inquiry, draft.path, 0, true, bug);
    output_close(&draft);
    buffer_free(&rows);
    return ok;
}

static void pass_on(void *context, const char *doing, uint64_t done, uint64_t total)
{
    const struct progress *progress = &((struct inquiry *)context)->search->progress;
    progress->show(progress->context, doing, done, total);
}

/* Keeps the status line alive, and makes an interrupt cut the shrinking short. */
static void attend_shrinking(void *context, const struct shrinking *so_far)
{
    struct inquiry *inquiry = context;
    pass_on(inquiry, "shrinking", so_far->trials, 0);
    if (inquiry->search->exploration->ending == ENDED_BY_USER &&
        clock_seconds() - inquiry->shrink_started_s > LEAST_SHRINK_S)
        inquiry->shrinking.ran_out_of_time = true;
}

static bool shrink(struct inquiry *inquiry, struct bug *bug)
{
    struct search *search = inquiry->search;
    struct problem *problem = &search->result->problem;
    struct shrinking *shrinking = &inquiry->shrinking;
    const char *const *sims = search->def->sims;
    bool compares = bug->witness == WITNESS_COMPARE;
    struct output out;
    const struct kept_recording file = {.given = bug->file};
    const struct shrink_def def = {.file = &file,
                                   .sims = {sims[bug->side], compares ? sims[1] : NULL},
                                   .content = search->stages[0].content.path,
                                   .timeout_s = search->def->timeout_s,
                                   .time_s = shrink_time_s(search),
                                   .progress = {inquiry, pass_on},
                                   .show_search = attend_shrinking,
                                   .out = &out};
    if (bug->tick == 0) return true;
    if (!output_open(&out, bug->file, problem)) return false;
    inquiry->shrink_started_s = clock_seconds();
    shrink_recording(&def, shrinking);
    bool is_shrunk = shrinking->result.problem.verdict == VERDICT_PASS;
    if (!is_shrunk)
        result_note(search->result, "%s could not be shrunk: %s", bug->file,
                    shrinking->result.problem.message);
    inquiry->again.run = shrinking->failure;
    testimony_of_run(&inquiry->again, bug->witness);
    bool ok = !is_shrunk || !restate(bug, &inquiry->again) || output_commit(&out, false, problem);
    output_close(&out);
    return ok;
}

/* The long recording is written first, so that it is safe while the short one is sought. */
static bool keep(struct inquiry *inquiry, const struct buffer *rows, uint32_t index)
{
    struct search *search = inquiry->search;
    struct bug *bug = &inquiry->first.bugs[index];
    bug->found_at_tick = bug->tick;
    bug->ticks_explored = search->result->ticks;
    text_append(bug->file, sizeof bug->file, "%s/%s-%08" PRIx32 ".simrec", search->def->folder,
                bug_kind_name(bug->kind), (uint32_t)bug->key);
    uint64_t last_tick = bug->witness == WITNESS_COMPARE ? bug->tick + !bug->tick : 0;
    if (!record(inquiry, inquiry->draft.path, last_tick, false, bug)) return false;
    bool ok =
        bug->witness == WITNESS_CHECK ? trim(inquiry, rows, index, bug) : shrink(inquiry, bug);
    add_bug(search, bug);
    return ok;
}

/* What `compare` leaves out, because one build lacks it, the twins must leave out too. */
static bool leave_out(struct search *search, const struct result *compared)
{
    struct header *shared = &search->shared;
    struct buffer list = {0};
    const char *ignored = header_text(shared, TEXT_IGNORE);
    buffer_append(&list, ignored, strlen(ignored));
    for (uint32_t i = 0; i < compared->skip_count; i++) {
        const struct skip *skip = &compared->skipped[i];
        uint64_t skips = search->result->skip_total;
        result_skip_once(search->result, skip->what, skip->why);
        bool names_field = shared->form == FORM_DESCRIBED ||
                           (shared->form == FORM_FLAT &&
                            path_select(&shared->state_layout, skip->what, NULL, NULL) > 0);
        if (search->result->skip_total == skips || !names_field) continue;
        if (list.size > 0) buffer_put_u8(&list, ',');
        buffer_append(&list, skip->what, strlen(skip->what));
    }
    buffer_put_u8(&list, 0);
    bool ok = !list.failed && header_set_text(shared, TEXT_IGNORE, (const char *)list.data);
    buffer_free(&list);
    return ok || FAIL_MEMORY(&search->result->problem);
}

static void check_each_build(const struct search *search, const char *file,
                             struct testimony *testimony)
{
    for (uint32_t side = 0; side < search->side_count && testimony->count == 0; side++)
        witness_check(search, file, side, NULL, testimony);
}

/* A failure that a straight run lacks may be the work of a snapshot that was not whole. */
static bool inquire(struct inquiry *inquiry, const struct suspicion *suspicion)
{
    struct search *search = inquiry->search;
    struct testimony *testimony = &inquiry->first;
    const struct problem *problem = &testimony->run.result.problem;
    const char *draft = inquiry->draft.path;
    hear(search, draft, suspicion->witness, suspicion->side, testimony);
    if (problem->verdict == VERDICT_ERROR || problem->verdict == VERDICT_UNUSABLE) {
        search->result->problem = *problem;
        return false;
    }
    if (suspicion->witness == WITNESS_COMPARE && !leave_out(search, &testimony->run.result))
        return false;
    if (testimony->count == 0 && suspicion->witness != WITNESS_CHECK && suspicion->what &&
        !search->orders->trusts_rollback)
        check_each_build(search, draft, testimony);
    if (testimony->count == 0 && suspicion->what)
        result_note(search->result,
                    "%s, but that did not happen again from tick 0 in a fresh process",
                    suspicion->what);
    for (uint32_t i = 0; i < testimony->count; i++)
        if (is_wanted(search, &testimony->bugs[i]) && !keep(inquiry, &suspicion->rows, i))
            return false;
    return true;
}

bool triage_suspicion(struct search *search, const struct suspicion *suspicion, bool *confirmed)
{
    struct problem *problem = &search->result->problem;
    struct inquiry *inquiry = calloc(1, sizeof *inquiry);
    if (!inquiry) return FAIL_MEMORY(problem);
    inquiry->search = search;
    bool ok = draft_write(search, &suspicion->rows, &inquiry->draft, problem) &&
              inquire(inquiry, suspicion);
    *confirmed = inquiry->first.count > 0;
    output_close(&inquiry->draft);
    free(inquiry);
    return ok;
}

bool triage_builds(struct search *search)
{
    struct suspicion suspicion = {.witness = WITNESS_COMPARE};
    bool confirmed = false;
    if (search->side_count < 2) return true;
    for (uint32_t seat = 0; seat < search->match.players; seat++)
        buffer_put_u32(&suspicion.rows, ROW_ABSENT);
    bool ok = ((!suspicion.rows.failed && header_copy(&search->shared, &search->match)) ||
               FAIL_MEMORY(&search->result->problem)) &&
              triage_suspicion(search, &suspicion, &confirmed);
    buffer_free(&suspicion.rows);
    return ok;
}

static int is_finding(const struct dirent *entry)
{
    for (enum bug_kind kind = 0; kind < BUG_KIND_COUNT; kind++) {
        char pattern[64] = "";
        text_append(pattern, sizeof pattern, "%s-????????.simrec", bug_kind_name(kind));
        if (fnmatch(pattern, entry->d_name, 0) == 0) return true;
    }
    return false;
}

static void try_old(struct search *search, const char *name, struct testimony *testimony)
{
    char file[PATH_MAX] = "";
    text_append(file, sizeof file, "%s/%s", search->def->folder, name);
    const char *desync = bug_kind_name(BUG_DESYNC);
    testimony->count = 0;
    if (strncmp(name, desync, strlen(desync)) == 0) {
        if (search->side_count == 2) witness_compare(search, file, testimony);
    } else {
        for (uint32_t side = 0; side < search->side_count && testimony->count == 0; side++)
            witness_replay(search, file, side, 0, NULL, testimony);
    }
    check_each_build(search, file, testimony);
    const struct problem *problem = &testimony->run.result.problem;
    if (testimony->count == 0 && problem->verdict == VERDICT_PASS)
        result_note(search->result, "%s no longer fails", file);
    else if (testimony->count == 0)
        result_note(search->result, "%s could not be tried again: %s", file, problem->message);
    for (uint32_t i = 0; i < testimony->count; i++) {
        struct bug *bug = &testimony->bugs[i];
        bug->is_old = true;
        bug->found_at_tick = bug->tick;
        text_copy(bug->file, sizeof bug->file, file);
        if (is_wanted(search, bug)) add_bug(search, bug);
    }
}

bool triage_folder(struct search *search)
{
    struct dirent **entries = NULL;
    struct testimony *testimony = calloc(1, sizeof *testimony);
    if (!testimony) return FAIL_MEMORY(&search->result->problem);
    int count = scandir(search->def->folder, &entries, is_finding, alphasort);
    for (int i = 0; i < count; i++) {
        if (!search->orders->stop) try_old(search, entries[i]->d_name, testimony);
        free(entries[i]);
    }
    free(entries);
    free(testimony);
    return true;
}
