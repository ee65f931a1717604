#include "gate/bless.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "run/delivery.h"
#include "run/session.h"
#include "run/transcribe.h"

bool bless_is_allowed(const char *path, struct problem *problem)
{
    if (!delivery_is_bare_file(path) || strncmp(path, "/proc/", 6) == 0)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "only a bare file can be replaced, not an archive or a download");
    char *marker = file_beside(path, "FROZEN");
    if (!marker) return FAIL_MEMORY(problem);
    bool frozen = access(marker, F_OK) == 0;
    if (frozen) problem_set(problem, VERDICT_UNUSABLE, "%s says that it must never change", marker);
    free(marker);
    return !frozen;
}

/* What the new recording takes over from the old. */
struct manner {
    bool is_text, lean;
};

static bool find_manner(const char *path, struct manner *manner, struct problem *problem)
{
    struct recording recording;
    if (!recording_open(&recording, path, problem)) return false;
    *manner = (struct manner){recording.text != NULL, !recording.header->has_sums};
    const struct entry *entry = NULL;
    while ((entry = recording_next(&recording, problem)) != NULL && entry->kind != ENTRY_END)
        if (entry->kind == ENTRY_KEYFRAME || entry->kind == ENTRY_STATE) manner->lean = false;
    recording_close(&recording);
    return entry != NULL;
}

/* Replays a recording, or with `out`, hashes its inputs anew. */
static bool run_recording(const struct bless_def *def, const char *path, struct output *out,
                          bool lean, struct run *run)
{
    struct problem *problem = &run->result.problem;
    struct recording recording;
    struct stage stage = {0};
    if (recording_open(&recording, path, problem) &&
        stage_for_recording(&stage, &recording, def->sim, def->content, out != NULL, problem)) {
        struct session_def session = {.stage = &stage,
                                      .timeout_s = def->timeout_s,
                                      .in = &recording,
                                      .check = !out,
                                      .out = out,
                                      .lean = lean};
        session_run(&session, (struct progress){0}, run);
    }
    stage_free(&stage);
    recording_close(&recording);
    return problem->verdict == VERDICT_PASS;
}

static bool install(const struct output *fresh, const char *path, bool as_text,
                    struct result *result)
{
    struct recording recording;
    struct output output = {0};
    result->ticks = 0;
    bool installed =
        recording_open(&recording, fresh->path, &result->problem) &&
        output_open(&output, path, &result->problem) &&
        transcribe(&recording, output_sink(&output),
                   as_text ? TRANSCRIPT_TEXT : TRANSCRIPT_DEFLATED, (struct progress){0}, result) &&
        result->problem.verdict == VERDICT_PASS && output_commit(&output, false, &result->problem);
    output_close(&output);
    recording_close(&recording);
    return installed;
}

bool bless(const struct bless_def *def, struct run *run)
{
    struct problem *problem = &run->result.problem;
    struct manner manner;
    struct output fresh;
    memset(run, 0, sizeof *run);
    if (!find_manner(def->path, &manner, problem) || !output_open_scratch(&fresh, problem))
        return false;
    bool blessed = run_recording(def, def->path, &fresh, manner.lean, run);
    if (blessed && !(blessed = run_recording(def, fresh.path, NULL, false, run)))
        problem_prefix(problem, "this build does not agree with itself: ");
    blessed = blessed && install(&fresh, def->path, manner.is_text, &run->result);
    output_close(&fresh);
    return blessed;
}
