#include "matrix/outcome.h"

#include <string.h>

#include "intake/recording.h"
#include "recorder/imager.h"
#include "run/capture.h"

static bool has_ended_well(const struct outcome *outcome)
{
    enum verdict verdict = outcome->result.problem.verdict;
    return verdict == VERDICT_PASS || verdict == VERDICT_TRUNCATED;
}

bool outcome_ran(const struct outcome *outcome)
{
    if (has_ended_well(outcome)) return outcome->states > 0;
    return outcome->result.has_tick && outcome->result.problem.verdict != VERDICT_UNUSABLE &&
           outcome->result.problem.verdict != VERDICT_ERROR;
}

uint64_t outcome_first_bad(const struct outcome *outcome)
{
    return has_ended_well(outcome) ? NEVER : outcome->result.tick;
}

uint64_t outcomes_first_difference(const struct outcome *a, const struct outcome *b)
{
    struct mapping hashes[2] = {0};
    struct problem ignored;
    mapping_open(&hashes[0], path_format("%s/hashes", a->folder.text).text, &ignored);
    mapping_open(&hashes[1], path_format("%s/hashes", b->folder.text).text, &ignored);
    size_t shared = hashes[0].size < hashes[1].size ? hashes[0].size : hashes[1].size;
    size_t same = 0;
    while (same < shared && hashes[0].data[same] == hashes[1].data[same]) same++;
    const struct outcome *shorter = hashes[0].size == shared ? a : b;
    const struct outcome *other = hashes[0].size == hashes[1].size ? b : shorter;
    mapping_close(&hashes[0]);
    mapping_close(&hashes[1]);
    if (shared > 0 && same == shared && shorter->has_finished && other->has_finished) return NEVER;
    return a->start_tick + same / sizeof(uint64_t);
}

static bool read_state(const struct outcome *outcome, uint64_t tick, struct capture *state)
{
    struct file_path path = path_format("%s/recording", outcome->folder.text);
    struct recording recording;
    struct problem ignored;
    if (!recording_open(&recording, path.text, &ignored)) return false;
    const struct entry *entry = NULL;
    do entry = recording_next(&recording, &ignored);
    while (entry && entry->kind != ENTRY_END &&
           (entry->kind != ENTRY_STATE || entry->tick != tick));
    bool found = entry && entry->kind == ENTRY_STATE && recording_unpack(&recording, &ignored) &&
                 buffer_append(&state->bytes, entry->data, entry->size) &&
                 image_layout(recording.header, entry->data, entry->size, &state->layout, &ignored);
    recording_close(&recording);
    return found;
}

bool outcomes_diff(const struct outcome *a, const struct outcome *b, uint64_t tick,
                   difference_visit *visit, void *context)
{
    struct capture states[2] = {0};
    bool found = read_state(a, tick, &states[0]) && read_state(b, tick, &states[1]);
    if (found)
        diff_views(capture_view(&states[0]), capture_view(&states[1]), false, visit, context);
    capture_free(&states[0]);
    capture_free(&states[1]);
    return found;
}
