#include "recorder/rerun.h"

#include "base/hash.h"
#include "base/text.h"
#include "format/reader.h"
#include "recorder/recorder.h"

static const struct entry *next_entry(void *reader, struct problem *problem)
{
    return reader_next(reader, problem);
}

static bool unpack_entry(void *reader, struct problem *problem)
{
    return reader_unpack(reader, problem);
}

static bool is_content_of(const struct header *header, const void *content, size_t size)
{
    return size == header->content_size &&
           (size == 0 || hash_bytes(content, size) == header->content_hash);
}

static bool find_content(struct rerun *rerun, struct problem *problem)
{
    const struct header *header = reader_header(rerun->reader);
    simctl_match *match = rerun->host->match;
    struct buffer *content = &rerun->content;
    if (header->content_size > 0) {
        if (is_content_of(header, match->content, match->content_size)) return true;
        const struct entry *first = reader_next(rerun->reader, problem);
        if (!first) return false;
        if (first->kind != ENTRY_CONTENT)
            return FAIL_ASKING(
                problem, "--content", VERDICT_UNUSABLE,
                "the recording needs the content \"%.200s\" that it was made with; give it "
                "%s",
                header_text(header, TEXT_CONTENT_NAME),
                rerun->host->has_own_loop ? "in the match" : "with --content FILE");
        buffer_append(content, first->data, first->size);
    }
    buffer_put_u8(content, 0);
    if (content->failed) return FAIL_MEMORY(problem);
    match->content = content->data;
    match->content_size = content->size - 1;
    match->content_path = NULL;
    return true;
}

bool rerun_open(struct rerun *rerun)
{
    struct problem *problem = &rerun->host->result->problem;
    rerun->reader = reader_open(rerun->def.in, NULL, problem);
    rerun->is_going = rerun->reader && host_take_match(rerun->host, reader_header(rerun->reader)) &&
                      find_content(rerun, problem);
    return rerun->is_going;
}

bool rerun_check_identity(struct rerun *rerun)
{
    return rerun->is_going = host_check_identity(rerun->host, reader_header(rerun->reader));
}

static bool make_header(struct header *header, const struct header *like,
                        const struct header *build, bool lean)
{
    if (!header_copy(header, like) || !header_set_text(header, TEXT_FACTS, "")) return false;
    for (enum header_text fact = TEXT_VERSION; fact <= TEXT_PLATFORM; fact++)
        if (!header_set_text(header, fact, header_text(build, fact))) return false;
    header->has_sums = !lean && header_suits_sums(header);
    return true;
}

static bool keeps_invariant(struct host *host, uint64_t tick)
{
    if (!host->def->invariant || host->result->problem.verdict != VERDICT_PASS) return true;
    const char *broken = host->def->invariant(host->match, host->state);
    if (broken && !host->failed) result_break_invariant(host->result, tick, broken);
    return !broken && !host->failed;
}

/* Returns whether a tick may follow the state that has just been taken. */
static bool follow_state(struct rerun *rerun)
{
    const struct rerun_def *def = &rerun->def;
    struct result *result = rerun->host->result;
    uint64_t tick = rerun->tick = recorder_tick(rerun->recorder);
    bool is_first_mismatch = result->problem.verdict == VERDICT_DIVERGED && result->tick == tick;
    if ((is_first_mismatch || tick == def->last_tick) && !recorder_write_state(rerun->recorder))
        return false;
    if (def->flush_ticks && tick % def->flush_ticks == 0 &&
        !writer_flush(rerun->writer, &result->problem))
        return false;
    if (def->on_state) def->on_state(def->context, tick, is_first_mismatch);
    return keeps_invariant(rerun->host, tick) && !recorder_is_done(rerun->recorder);
}

static bool open_recorder(struct rerun *rerun)
{
    struct host *host = rerun->host;
    const struct rerun_def *def = &rerun->def;
    const struct header *recorded = reader_header(rerun->reader);
    struct problem *problem = &host->result->problem;
    if (!make_header(&rerun->header, def->own_layout ? &host->build : recorded, &host->build,
                     def->lean))
        return FAIL_MEMORY(problem);
    rerun->writer = writer_open(&(struct writer_def){.sink = def->out}, &rerun->header, problem);
    if (!rerun->writer) return false;
    rerun->recorder = recorder_open(
        &(struct recorder_def){.subject = host_subject(host),
                               .result = host->result,
                               .in = {recorded, rerun->reader, next_entry, unpack_entry},
                               .check = !def->own_layout,
                               .keep_going = true,
                               .out = rerun->writer,
                               .lean = def->lean,
                               .header = &rerun->header,
                               .last_tick = def->last_tick});
    return rerun->recorder != NULL;
}

void rerun_start(struct rerun *rerun)
{
    rerun->is_going = rerun->is_going && !rerun->host->failed && open_recorder(rerun) &&
                      recorder_start(rerun->recorder) && follow_state(rerun);
}

const simctl_input *rerun_inputs(struct rerun *rerun)
{
    bool may_tick = rerun->is_going && !rerun->host->failed;
    const simctl_input *inputs = may_tick ? recorder_inputs(rerun->recorder, NULL) : NULL;
    rerun->is_going = inputs != NULL;
    if (inputs) rerun->tick++;
    return inputs;
}

void rerun_ticked(struct rerun *rerun)
{
    rerun->is_going =
        !rerun->host->failed && recorder_ticked(rerun->recorder) && follow_state(rerun);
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

/* A game may leave its loop by itself, as at game over; that is right only after the last tick. */
static bool has_ticks_left(struct rerun *rerun)
{
    if (!rerun->is_going) return false;
    return !rerun->recorder || rerun->tick > recorder_tick(rerun->recorder) || rerun_inputs(rerun);
}

void rerun_finish(struct rerun *rerun)
{
    if (has_ticks_left(rerun))
        host_fail(rerun->host, rerun->tick, "it ended the match, but the recording goes on");
    rerun->is_going = false;
    if (!rerun->writer) return;
    if (rerun->recorder) recorder_finish(rerun->recorder);
    host_caution(rerun->host, reader_header(rerun->reader));
    end_recording(rerun->writer, rerun->host);
    recorder_free(rerun->recorder);
    writer_free(rerun->writer);
    rerun->recorder = NULL;
    rerun->writer = NULL;
}

void rerun_free(struct rerun *rerun)
{
    header_free(&rerun->header);
    reader_free(rerun->reader);
    buffer_free(&rerun->content);
}
