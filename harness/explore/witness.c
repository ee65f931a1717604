#include "explore/witness.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "explore/rows.h"
#include "explore/walker.h"
#include "hunt/check.h"
#include "hunt/compare.h"
#include "run/sanitizer.h"
#include "run/session.h"

const char *bug_kind_name(enum bug_kind kind)
{
    static const char *const names[BUG_KIND_COUNT] = {"crash", "hang", "invariant", "desync"};
    return names[kind];
}

const char *witness_name(enum witness witness)
{
    static const char *const names[] = {"replay", "check", "compare"};
    return names[witness];
}

static bool put_ticks(struct writer *writer, const struct search *search, const struct buffer *rows,
                      struct problem *problem)
{
    struct seats seats;
    bool ok = seats_init(&seats, &search->match) || FAIL_MEMORY(problem);
    for (size_t at = 0; ok && at < rows->size;) {
        at = (size_t)(row_read(rows->data + at, &seats, search->match.players) - rows->data);
        ok = writer_inputs(writer, seats.inputs, problem) && writer_hash(writer, 0, NULL, problem);
    }
    seats_free(&seats);
    return ok;
}

bool draft_write(const struct search *search, const struct buffer *rows, struct output *draft,
                 struct problem *problem)
{
    const struct content *content = &search->stages[0].content;
    if (!output_open_scratch(draft, problem)) return false;
    struct writer *writer =
        writer_open(&(struct writer_def){.sink = output_sink(draft)}, &search->match, problem);
    if (!writer) return false;
    /* Content with no path came embedded in the corpus, and may exist nowhere else. */
    const struct entry embedded = {
        .kind = ENTRY_CONTENT, .data = content->bytes.data, .size = content->bytes.size};
    bool ok = (content->path || embedded.size == 0 || writer_put(writer, &embedded, problem)) &&
              writer_put(writer, &(struct entry){.kind = ENTRY_START, .hashed = true}, problem) &&
              put_ticks(writer, search, rows, problem) &&
              writer_put(writer, &(struct entry){.kind = ENTRY_END, .text = ""}, problem);
    writer_free(writer);
    return ok;
}

static uint64_t text_key(const char *text)
{
    return hash_bytes(text, strlen(text));
}

static const char *after(const char *text, const char *marker)
{
    const char *found = strstr(text, marker);
    return found ? found + strlen(marker) : text;
}

static void name_site(const struct run *run, struct bug *bug)
{
    const struct death *death = &run->death;
    const struct frame *site = &death->frames[death->site];
    const char *slash = strrchr(site->file, '/');
    char *subject = bug->subject;
    if (death->frame_count == 0)
        text_append(subject, PATH_SIZE, " in %s", hook_name(death->hook));
    else if (site->line > 0)
        text_append(subject, PATH_SIZE, " in %s at %s:%" PRIu32, site->function,
                    slash ? slash + 1 : site->file, site->line);
    else
        text_append(subject, PATH_SIZE, " in %s+0x%" PRIx64, site->module, site->offset);
    for (uint32_t i = death->site; i < death->frame_count; i++)
        bug->functions[i - death->site] = text_key(death->frames[i].function);
}

static void name_death(const struct run *run, struct bug *bug)
{
    const struct death *death = &run->death;
    char *subject = bug->subject;
    char report[PATH_SIZE];
    if (sanitizer_report_in(&run->result, report, sizeof report))
        text_copy(subject, PATH_SIZE, report);
    else if (death->kind == DEATH_SIGNAL)
        signal_name(death->code, subject, PATH_SIZE);
    else
        text_copy(subject, PATH_SIZE, death_kind_name(death->kind));
    name_site(run, bug);
    bug->key = text_key(subject);
    if (death->kind != DEATH_FAIL) return;
    /* Games often call `fail` through one helper. */
    const char *reason = after(run->result.problem.message, ": ");
    bug->key += rule_key(reason);
    text_append(subject, PATH_SIZE, ": %s", reason);
}

bool bug_of_run(const struct run *run, struct bug *bug)
{
    const struct problem *problem = &run->result.problem;
    memset(bug, 0, sizeof *bug);
    bug->tick = run->result.tick;
    text_copy(bug->message, sizeof bug->message, problem->message);
    if (problem->verdict == VERDICT_INVARIANT) {
        const char *rule = after(problem->message, "invariant: ");
        bug->kind = BUG_INVARIANT;
        bug->key = rule_key(rule);
        text_copy(bug->subject, sizeof bug->subject, rule);
        return true;
    }
    if (problem->verdict != VERDICT_CRASHED && problem->verdict != VERDICT_HUNG) return false;
    bug->kind = problem->verdict == VERDICT_HUNG ? BUG_HANG : BUG_CRASH;
    name_death(run, bug);
    return true;
}

static bool passes_through(const struct bug *bug, uint64_t function)
{
    for (uint32_t i = 0; i < DEATH_FRAMES; i++)
        if (bug->functions[i] == function) return true;
    return false;
}

/* An endless loop is caught at any of its lines, or in anything that it calls. */
bool bugs_are_alike(const struct bug *a, const struct bug *b)
{
    if (a->kind != b->kind) return false;
    if (a->kind != BUG_HANG) return a->key == b->key;
    return passes_through(a, b->functions[0]) || passes_through(b, a->functions[0]);
}

void testimony_of_run(struct testimony *testimony, enum witness witness)
{
    const struct result *result = &testimony->run.result;
    struct bug *bug = &testimony->bugs[0];
    if (witness == WITNESS_REPLAY) {
        testimony->count = bug_of_run(&testimony->run, bug);
        return;
    }
    testimony->count = result->problem.verdict == VERDICT_DIVERGED;
    *bug = (struct bug){.kind = BUG_DESYNC, .witness = WITNESS_COMPARE, .tick = result->tick};
    text_copy(bug->subject, sizeof bug->subject,
              result->fields.count > 0 ? result->fields.items[0].path : "the state");
    text_copy(bug->message, sizeof bug->message, result->problem.message);
    bug->key = rule_key(bug->subject);
}

bool witness_replay(const struct search *search, const char *file, uint32_t side,
                    uint64_t last_tick, struct output *out, struct testimony *testimony)
{
    struct recording recording = {0};
    struct session_def def = {.stage = &search->stages[side],
                              .timeout_s = search->def->timeout_s,
                              .quiet = true,
                              .in = &recording,
                              .has_last_tick = last_tick > 0,
                              .last_tick = last_tick,
                              .out = out,
                              .lean = true};
    memset(&testimony->run, 0, sizeof testimony->run);
    bool written = recording_open(&recording, file, &testimony->run.result.problem) &&
                   session_run(&def, search->progress, &testimony->run);
    recording_close(&recording);
    testimony_of_run(testimony, WITNESS_REPLAY);
    testimony->bugs[0].side = side;
    return written;
}

static void show_check(void *search, const char *status)
{
    const struct progress *progress = &((const struct search *)search)->progress;
    (void)status;
    progress->show(progress->context, "checking", 0, 0);
}

static void take_finding(struct testimony *testimony, uint32_t side, const struct finding *finding)
{
    struct bug *bug = &testimony->bugs[testimony->count];
    *bug = (struct bug){.kind = *finding->death ? BUG_CRASH : BUG_DESYNC,
                        .witness = WITNESS_CHECK,
                        .side = side,
                        .tick = finding->tick};
    text_copy(bug->subject, sizeof bug->subject, finding->subject);
    text_append(bug->message, sizeof bug->message, "%s: %s", finding_kind_name(finding->kind),
                finding->message);
    if (*finding->death) text_append(bug->message, sizeof bug->message, "; %s", finding->death);
    bug->key = key_of(rule_key(finding->subject), finding->kind);
    testimony->passes[testimony->count] = finding->pass;
    testimony->last_ticks[testimony->count++] =
        finding->fields_tick > finding->tick ? finding->fields_tick : finding->tick;
}

void witness_check(const struct search *search, const char *file, uint32_t side, const char *pass,
                   struct testimony *testimony)
{
    struct recording recording = {0};
    struct check_def def = {.stage = &search->stages[side],
                            .in = &recording,
                            .only = pass,
                            .jobs = search->def->jobs,
                            .timeout_s = search->def->timeout_s,
                            .quiet = true,
                            .show = show_check,
                            .context = (void *)search};
    struct check_result *result = calloc(1, sizeof *result);
    testimony->count = 0;
    memset(&testimony->run, 0, sizeof testimony->run);
    if (!result) problem_set(&testimony->run.result.problem, VERDICT_ERROR, "out of memory");
    if (result && recording_open(&recording, file, &testimony->run.result.problem)) {
        check_run(&def, result);
        testimony->run = result->run;
        for (uint32_t i = 0; i < result->finding_count && i < BUGS_AT_ONCE; i++)
            take_finding(testimony, side, &result->findings[i]);
    }
    recording_close(&recording);
    free(result);
}

void witness_compare(const struct search *search, const char *file, struct testimony *testimony)
{
    const struct kept_recording kept = {.given = file};
    const struct compare_builds_def def = {.file = &kept,
                                           .sims = search->def->sims,
                                           .count = 2,
                                           .content = search->stages[0].content.path,
                                           .timeout_s = search->def->timeout_s,
                                           .quiet = true,
                                           .progress = search->progress};
    struct comparison *comparison = calloc(1, sizeof *comparison);
    testimony->count = 0;
    memset(&testimony->run, 0, sizeof testimony->run);
    if (!comparison) {
        problem_set(&testimony->run.result.problem, VERDICT_ERROR, "out of memory");
        return;
    }
    compare_builds(&def, comparison);
    testimony->run = comparison->run;
    testimony_of_run(testimony, WITNESS_COMPARE);
    free(comparison);
}
