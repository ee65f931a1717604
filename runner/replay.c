#include "runner/replay.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "format/reader.h"
#include "recorder/recorder.h"
#include "runner/answer.h"
#include "state/digest.h"

static const struct entry *next_entry(void *reader, struct problem *problem)
{
    return reader_next(reader, problem);
}

static bool unpack_entry(void *reader, struct problem *problem)
{
    return reader_unpack(reader, problem);
}

static bool find_content(struct reader *reader, const struct replay_def *def,
                         struct problem *problem)
{
    const struct header *header = reader_header(reader);
    struct buffer *content = def->content;
    if (header->content_size > 0 && !def->content_path) {
        const struct entry *first = reader_next(reader, problem);
        if (!first) return false;
        if (first->kind == ENTRY_CONTENT && !buffer_append(content, first->data, first->size))
            return FAIL_MEMORY(problem);
    }
    bool is_same =
        content->size == header->content_size &&
        (content->size == 0 || hash_bytes(content->data, content->size) == header->content_hash);
    if (is_same && (!buffer_reserve(content, 1))) return FAIL_MEMORY(problem);
    if (is_same) content->data[content->size] = '\0';
    return is_same || FAIL(problem, VERDICT_UNUSABLE,
                           "the recording needs the content \"%.200s\" that it was made with; give "
                           "it with --content FILE",
                           header_text(header, TEXT_CONTENT_NAME));
}

static bool make_header(struct header *header, const struct header *like,
                        const struct header *build, bool lean)
{
    if (!header_copy(header, like)) return false;
    for (enum header_text fact = TEXT_VERSION; fact <= TEXT_PLATFORM; fact++)
        if (!header_set_text(header, fact, header_text(build, fact))) return false;
    bool is_small = header->form >= FORM_DESCRIBED || header->state_size <= LARGE_IMAGE_SIZE;
    header->has_sums = is_small && !lean;
    return true;
}

static bool keeps_invariant(struct host *host, uint64_t tick)
{
    if (!host->def->invariant || host->result->problem.verdict != VERDICT_PASS) return true;
    const char *broken = host->def->invariant(&host->match, host->state);
    if (broken && !host->failed)
        result_fail_at(host->result, VERDICT_INVARIANT, tick,
                       "the state at tick %" PRIu64 " breaks an invariant: %s", tick, broken);
    return !broken && !host->failed;
}

static void run_ticks(struct host *host, struct recorder *recorder, const struct replay_def *def)
{
    const struct result *result = host->result;
    for (bool going = recorder_start(recorder); going;) {
        uint64_t tick = recorder_tick(recorder);
        bool is_first_mismatch =
            result->problem.verdict == VERDICT_DIVERGED && result->tick == tick;
        if ((is_first_mismatch || tick == def->last_tick) && !recorder_write_state(recorder)) break;
        if (def->on_state) def->on_state(def->context, tick, is_first_mismatch);
        if (!keeps_invariant(host, tick) || recorder_is_done(recorder)) break;
        const simctl_input *inputs = recorder_inputs(recorder, NULL);
        if (!inputs) break;
        simctl_running_tick = tick + 1;
        host->def->tick(&host->match, host->state, inputs);
        going = !host->failed && recorder_ticked(recorder);
    }
    recorder_finish(recorder);
}

static void end_recording(struct writer *writer, struct host *host)
{
    struct problem *problem = &host->result->problem;
    struct problem trouble;
    char text[MESSAGE_SIZE] = "";
    struct entry end = {.kind = ENTRY_END, .ending = ENDING_COMPLETE, .text = text};
    if (problem->verdict == VERDICT_INVARIANT) end.ending = ENDING_INVARIANT;
    if (host->failed) end.ending = ENDING_CRASHED;
    if (end.ending != ENDING_COMPLETE) text_copy(text, sizeof text, problem->message);
    text_repair(text);
    /* What was not run to its end is left without one, so that it cannot pass for whole. */
    bool is_whole = problem->verdict != VERDICT_UNUSABLE && problem->verdict != VERDICT_ERROR &&
                    problem->verdict != VERDICT_TRUNCATED;
    bool written = is_whole ? writer_put(writer, &end, &trouble) : writer_flush(writer, &trouble);
    if (!written && problem->verdict == VERDICT_PASS) *problem = trouble;
}

static void replay_opened(struct host *host, struct reader *reader, const struct header *header,
                          const struct replay_def *def)
{
    struct writer_def writer_def = {.sink = def->out};
    struct writer *writer = writer_open(&writer_def, header, &host->result->problem);
    if (!writer) return;
    struct recorder_def recorder_def = {
        .subject = simctl_host_subject(host),
        .result = host->result,
        .in = {reader_header(reader), reader, next_entry, unpack_entry},
        .check = !def->own_layout,
        .keep_going = true,
        .out = writer,
        .lean = def->lean,
        .header = header,
        .last_tick = def->last_tick};
    struct recorder *recorder = recorder_open(&recorder_def);
    if (recorder) run_ticks(host, recorder, def);
    simctl_host_caution(host, reader_header(reader));
    end_recording(writer, host);
    recorder_free(recorder);
    writer_free(writer);
}

void simctl_replay(struct host *host, const struct replay_def *def)
{
    struct problem *problem = &host->result->problem;
    struct reader *reader = reader_open(def->in, NULL, problem);
    if (!reader) return;
    const struct header *recorded = reader_header(reader);
    struct header header = {0};
    if (find_content(reader, def, problem) &&
        simctl_host_open(host, recorded, def->content, def->content_path)) {
        if (make_header(&header, def->own_layout ? &host->build : recorded, &host->build,
                        def->lean))
            replay_opened(host, reader, &header, def);
        else
            problem_set(problem, VERDICT_ERROR, "out of memory");
    }
    header_free(&header);
    reader_free(reader);
}
