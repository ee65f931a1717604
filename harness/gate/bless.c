#include "gate/bless.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "intake/delivery.h"
#include "run/session.h"
#include "run/transcribe.h"

bool bless_is_allowed(const char *path, struct problem *problem)
{
    if (!delivery_is_bare_file(path) || strncmp(path, "/proc/", 6) == 0)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "only a bare file can be replaced, not an archive or a download");
    char marker[PATH_MAX + 16];
    if (!realpath(path, marker)) return FAIL(problem, VERDICT_UNUSABLE, "it cannot be found");
    for (char *slash; (slash = strrchr(marker, '/')) != NULL; *slash = '\0') {
        memcpy(slash, "/FROZEN", sizeof "/FROZEN");
        if (access(marker, F_OK) == 0)
            return FAIL(problem, VERDICT_UNUSABLE, "%s says that it must never change", marker);
    }
    return true;
}

static bool find_lean(const char *path, bool *lean, struct problem *problem)
{
    struct recording recording;
    if (!recording_open(&recording, path, problem)) return false;
    *lean = !recording.header->has_sums;
    const struct entry *entry = NULL;
    while ((entry = recording_next(&recording, problem)) != NULL && entry->kind != ENTRY_END)
        if (entry->kind == ENTRY_KEYFRAME || entry->kind == ENTRY_STATE) *lean = false;
    recording_close(&recording);
    return entry != NULL;
}

bool bless_record(const struct bless_def *def, struct output *scratch, struct run *run)
{
    struct problem *problem = &run->result.problem;
    struct recording recording = {0};
    struct stage stage = {0};
    struct session_def session = {
        .stage = &stage, .timeout_s = def->timeout_s, .in = &recording, .out = scratch};
    memset(run, 0, sizeof *run);
    if (find_lean(def->path, &session.lean, problem) &&
        recording_open(&recording, def->path, problem) &&
        stage_for_recording(&stage, &recording, def->sim, def->content, false, problem))
        session_run(&session, (struct progress){0}, run);
    stage_free(&stage);
    recording_close(&recording);
    return problem->verdict == VERDICT_PASS;
}

bool bless_install(const char *path, const struct output *scratch, struct problem *problem)
{
    struct recording recording;
    struct output output = {0};
    if (!recording_open(&recording, path, problem)) return false;
    enum transcript_form form = recording.text ? TRANSCRIPT_TEXT : TRANSCRIPT_DEFLATED;
    recording_close(&recording);
    struct result *result = calloc(1, sizeof *result);
    if (!result) return FAIL_MEMORY(problem);
    bool installed =
        recording_open(&recording, scratch->path, &result->problem) &&
        output_open(&output, path, &result->problem) &&
        transcribe(&recording, output_sink(&output), form, (struct progress){0}, result) &&
        result->problem.verdict == VERDICT_PASS && output_commit(&output, false, &result->problem);
    *problem = result->problem;
    free(result);
    output_close(&output);
    recording_close(&recording);
    return installed;
}
