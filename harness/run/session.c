/* The supervisor's side of a session. */
#include "run/session.h"

#include <string.h>

#include "base/text.h"
#include "os/checkout.h"
#include "run/compilers.h"
#include "run/play.h"

bool session_start(struct session *session, struct child *child, const struct session_def *def,
                   struct problem *problem)
{
    *session = (struct session){.def = *def};
    if (def->out && sim_is_file(&def->stage->sim))
        commit_around(def->stage->sim.name, session->commit, sizeof session->commit);
    if (def->out && !(session->journal = shared_memory(writer_journal_size())))
        return FAIL_MEMORY(problem);
    struct child_def child_def = {play_session, session, def->timeout_s, def->quiet};
    if (child_start(child, &child_def, problem)) return true;
    shared_memory_free(session->journal, writer_journal_size());
    return false;
}

static enum ending ending_of(const struct session *session, const struct run *run)
{
    switch (run->result.problem.verdict) {
    case VERDICT_CRASHED: return ENDING_CRASHED;
    case VERDICT_HUNG: return ENDING_HUNG;
    case VERDICT_INVARIANT: return ENDING_INVARIANT;
    case VERDICT_DIVERGED: return session->def.scenario ? ENDING_EXPECTATION : ENDING_COMPLETE;
    default: return ENDING_COMPLETE;
    }
}

/* The game had the file's descriptor within its reach, so what is in the file is not taken on
 * trust. */
static bool reads_back(const struct output *out, struct problem *problem)
{
    char path[64];
    struct recording recording;
    const struct entry *entry = NULL;
    if (out->is_stream) return true;
    snprintf(path, sizeof path, "/proc/self/fd/%d", out->file);
    if (recording_open(&recording, path, problem)) {
        do entry = recording_next(&recording, problem);
        while (entry && entry->kind != ENTRY_END);
    }
    recording_close(&recording);
    return entry || FAIL(problem, VERDICT_ERROR,
                         "what was written does not read back; the game must not close files that "
                         "it did not open, nor return from a fork");
}

/* Only the supervisor knows how the game ended, so it always writes the end. */
static bool end_recording(const struct session *session, struct run *run)
{
    struct problem *problem = &run->result.problem;
    uint64_t offset = writer_journal_offset(session->journal);
    if (offset == 0 || problem->verdict == VERDICT_USAGE || problem->verdict == VERDICT_UNUSABLE ||
        problem->verdict == VERDICT_ERROR)
        return false;
    enum ending ending = ending_of(session, run);
    char text[MESSAGE_SIZE];
    text_copy(text, sizeof text, ending == ENDING_COMPLETE ? "" : problem->message);
    text_repair(text);
    struct writer_def def = {output_sink(session->def.out), zlib_codec(), session->journal};
    struct problem trouble;
    if (output_rewind(session->def.out, offset, &trouble) &&
        writer_rescue(&def, ending, text, &trouble) && reads_back(session->def.out, &trouble))
        return true;
    if (problem->verdict == VERDICT_PASS)
        *problem = trouble;
    else
        result_note(&run->result, "the recording could not be kept: %s", trouble.message);
    return false;
}

static void note_if_differs(struct result *result, const struct header *recorded,
                            enum header_text which, const char *own, size_t capacity)
{
    const char *theirs = header_text(recorded, which);
    if (*theirs && *own && strncmp(theirs, own, capacity - 1) != 0)
        result_note(result, "the recording's %s is \"%.330s\", and this one's \"%.330s\"",
                    header_text_name(which), theirs, own);
}

/* Whoever has a recording that fails wants to know first what else is different. */
static void compare_set_ups(const struct session *session, struct run *run)
{
    const struct header *recorded = session->def.in->header;
    const struct game_facts *game = &run->game;
    struct result *result = &run->result;
    char commit[sizeof session->commit] = "";
    int code = verdict_exit_code(result->problem.verdict);
    if (code == 4 && result->is_fatal_tick) {
        text_append(result->problem.message, MESSAGE_SIZE,
                    "; the recorded game died in that tick too");
    } else if (*game->build &&
               strncmp(game->build, header_text(recorded, TEXT_BUILD), sizeof game->build) == 0) {
        if (result->problem.verdict == VERDICT_DIVERGED && sim_is_file(&session->def.stage->sim))
            result_note(result, "this very build made the recording, so it does not agree with "
                                "itself; `simctl check` looks for why");
    } else if (code == 1 || code == 4) {
        if (*header_text(recorded, TEXT_COMMIT) && sim_is_file(&session->def.stage->sim))
            commit_around(session->def.stage->sim.name, commit, sizeof commit);
        note_if_differs(result, recorded, TEXT_COMMIT, commit, sizeof commit);
        note_if_differs(result, recorded, TEXT_PLATFORM, game->platform, sizeof game->platform);
        note_if_differs(result, recorded, TEXT_COMPILER, game->compiler, sizeof game->compiler);
        char compiler[sizeof game->compiler]; /* cut where this build's is */
        text_copy(compiler, sizeof compiler, header_text(recorded, TEXT_COMPILER));
        note_own_flags(result, "the recording", compiler, game->compiler);
        note_own_flags(result, "this one", game->compiler, compiler);
    }
}

bool session_finish(struct session *session, struct child *child, struct run *run)
{
    child_finish(child, run);
    if (run && session->def.check) compare_set_ups(session, run);
    bool written = session->def.out && run && end_recording(session, run);
    shared_memory_free(session->journal, writer_journal_size());
    session->journal = NULL;
    return written;
}

bool session_run(const struct session_def *def, struct progress progress, struct run *run)
{
    struct session session;
    struct child child;
    memset(run, 0, sizeof *run);
    if (!session_start(&session, &child, def, &run->result.problem)) return false;
    uint64_t total = def->scenario ? def->scenario->ticks : def->has_last_tick ? def->last_tick : 0;
    child_await(&child, progress, def->out ? "recording" : "replaying", total);
    return session_finish(&session, &child, run);
}
