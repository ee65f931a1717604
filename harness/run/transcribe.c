#include "run/transcribe.h"

/* One of the two is set. */
struct transcript {
    struct writer *binary;
    struct jsonl_writer *text;
};

static bool put(struct transcript to, const struct entry *entry, struct problem *problem)
{
    return to.binary ? writer_put(to.binary, entry, problem)
                     : jsonl_writer_put(to.text, entry, problem);
}

static bool copy_entries(struct recording *from, struct transcript to, struct progress progress,
                         struct result *result)
{
    struct problem *problem = &result->problem;
    const struct entry *entry = NULL;
    while ((entry = recording_next(from, problem)) != NULL && recording_unpack(from, problem)) {
        if (!put(to, entry, problem)) return false;
        if (entry->kind == ENTRY_END) break;
        result->ticks += entry->kind == ENTRY_TICK;
        if (progress.show && entry->tick % 4096 == 0)
            progress.show(progress.context, "converting", entry->tick, 0);
    }
    if (problem->verdict != VERDICT_PASS && problem->verdict != VERDICT_TRUNCATED) return false;
    if (to.text) return jsonl_writer_flush(to.text, problem);
    return problem->verdict == VERDICT_PASS || writer_flush(to.binary, problem);
}

bool transcribe(struct recording *from, struct sink sink, enum transcript_form form,
                struct progress progress, struct result *result)
{
    struct transcript to = {0};
    struct writer_def def = {.sink = sink,
                             .codec = form == TRANSCRIPT_DEFLATED ? zlib_codec() : NULL};
    if (form == TRANSCRIPT_TEXT)
        to.text = jsonl_writer_open(sink, from->header, &result->problem);
    else
        to.binary = writer_open(&def, from->header, &result->problem);
    bool kept = (to.text || to.binary) && copy_entries(from, to, progress, result);
    if (to.text) jsonl_writer_free(to.text);
    if (to.binary) writer_free(to.binary);
    return kept;
}
