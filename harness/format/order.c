#include "format/order.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "format/chunk.h"

#define MISPLACED(problem, ...) FAIL(problem, VERDICT_TRUNCATED, __VA_ARGS__)

struct order order_begin(const struct header *header)
{
    return (struct order){
        .content_size = header->content_size,
        .content_hash = header->content_hash,
        .players = header->players,
        .input_size = header->input_size,
        .variable_input = header->variable_input,
        .has_sums = header->has_sums,
    };
}

static bool has_started(const struct order *order)
{
    return order->stage > STAGE_BEFORE_START;
}

static bool size_fits(const char *what, size_t size, uint32_t limit, struct problem *problem)
{
    return size <= limit || FAIL(problem, VERDICT_UNUSABLE,
                                 "%s is past the limit of %" PRIu32 " bytes", what, limit);
}

static bool admit_content(struct order *order, const struct entry *entry, struct problem *problem)
{
    if (order->stage != STAGE_EMPTY) return MISPLACED(problem, "the content must come first, once");
    if (entry->size != order->content_size ||
        (entry->size > 0 && hash_bytes(entry->data, entry->size) != order->content_hash))
        return MISPLACED(problem, "the content is not the one that the header names");
    order->stage = STAGE_BEFORE_START;
    return true;
}

static bool admit_start(struct order *order, const struct entry *entry, struct problem *problem)
{
    if (has_started(order)) return MISPLACED(problem, "there is a second start");
    order->stage = entry->tick > 0 ? STAGE_NEEDS_KEYFRAME : STAGE_BETWEEN_TICKS;
    order->tick = entry->tick;
    return true;
}

static bool admit_tick(struct order *order, const struct entry *entry, struct problem *problem)
{
    if (!has_started(order)) return MISPLACED(problem, "a tick comes before the start");
    if (order->stage == STAGE_NEEDS_KEYFRAME)
        return MISPLACED(problem, "a start past tick 0 lacks its keyframe");
    if (order->stage == STAGE_IN_TICK)
        return MISPLACED(problem, "tick %" PRIu64 " has no hash, but is not the last", order->tick);
    if (entry->tick != order->tick + 1)
        return MISPLACED(problem, "tick %" PRIu64 " comes where tick %" PRIu64 " should",
                         entry->tick, order->tick + 1);
    order->stage = entry->hashed ? STAGE_BETWEEN_TICKS : STAGE_IN_TICK;
    order->tick = entry->tick;
    return true;
}

static bool admit_path(struct order *order, const struct entry *entry, struct problem *problem)
{
    if (!size_fits("a path's name", strlen(entry_text(entry)), MAX_NAME_SIZE, problem))
        return false;
    if (order->paths >= MAX_PATHS)
        return FAIL(problem, VERDICT_UNUSABLE, "the state is past the limit of %u paths",
                    MAX_PATHS);
    if (entry->parent > order->paths) return MISPLACED(problem, "a path comes before its parent");
    if (entry->type > SIMCTL_TEXT && entry->type != PATH_GROUP && entry->type != PATH_UNORDERED)
        return FAIL(problem, VERDICT_UNUSABLE, "a path's type needs a newer simctl");
    uint64_t first_unhashed = order->tick + (order->stage == STAGE_IN_TICK ? 0 : 1);
    if (has_started(order) && entry->tick < first_unhashed)
        return MISPLACED(problem, "a path of tick %" PRIu64 " comes after that tick", entry->tick);
    if (order->stage == STAGE_EMPTY) order->stage = STAGE_BEFORE_START;
    order->paths++;
    return true;
}

static bool admit_snapshot(struct order *order, const struct entry *entry, struct problem *problem)
{
    const char *what = entry->kind == ENTRY_KEYFRAME ? "a keyframe" : "a state";
    if (!size_fits(what, entry->size, MAX_STATE_SIZE, problem)) return false;
    if (!has_started(order) || order->stage == STAGE_IN_TICK || entry->tick != order->tick)
        return MISPLACED(problem, "%s of tick %" PRIu64 " does not follow that tick's hash", what,
                         entry->tick);
    if (entry->kind == ENTRY_KEYFRAME) order->stage = STAGE_BETWEEN_TICKS;
    return true;
}

static bool admit_unknown(const struct entry *entry, struct problem *problem)
{
    if (!chunk_may_be_skipped(entry->chunk_kind) ||
        chunk_kind_named(entry->chunk_kind) != CHUNK_UNKNOWN)
        return MISPLACED(problem, "an unknown chunk's kind must be four letters, the first in "
                                  "lower case, that no known chunk has");
    return size_fits("a chunk", entry->size, MAX_STATE_SIZE, problem);
}

static bool admit_end(struct order *order, const struct entry *entry, struct problem *problem)
{
    if (!size_fits("the end's text", strlen(entry_text(entry)), MAX_TEXT_SIZE, problem))
        return false;
    if ((unsigned)entry->ending >= ENDING_COUNT)
        return FAIL(problem, VERDICT_UNUSABLE, "the recording's ending needs a newer simctl");
    if (entry->tick != order->tick)
        return MISPLACED(problem, "the end is of tick %" PRIu64 ", but the last tick is %" PRIu64,
                         entry->tick, order->tick);
    if (entry->ending == ENDING_COMPLETE && order->stage != STAGE_BETWEEN_TICKS)
        return MISPLACED(problem, "a recording cannot be complete without %s",
                         !has_started(order)             ? "a start"
                         : order->stage == STAGE_IN_TICK ? "its last tick's hash"
                                                         : "its start's keyframe");
    order->stage = STAGE_ENDED;
    return true;
}

bool order_read(struct order *order, const struct entry *entry, struct problem *problem)
{
    if (order->stage == STAGE_ENDED) return MISPLACED(problem, "more follows the end");
    if (entry->tick > MAX_TICKS)
        return FAIL(problem, VERDICT_UNUSABLE, "the recording is past the limit of %u ticks",
                    MAX_TICKS);
    switch (entry->kind) {
    case ENTRY_CONTENT: return admit_content(order, entry, problem);
    case ENTRY_START: return admit_start(order, entry, problem);
    case ENTRY_TICK: return admit_tick(order, entry, problem);
    case ENTRY_PATH: return admit_path(order, entry, problem);
    case ENTRY_KEYFRAME:
    case ENTRY_STATE: return admit_snapshot(order, entry, problem);
    case ENTRY_NOTE: return size_fits("a note", strlen(entry_text(entry)), MAX_TEXT_SIZE, problem);
    case ENTRY_UNKNOWN: return admit_unknown(entry, problem);
    case ENTRY_END: return admit_end(order, entry, problem);
    }
    return MISPLACED(problem, "an entry is of no known kind");
}

bool order_takes_inputs(const struct order *order, const simctl_input *inputs,
                        struct problem *problem)
{
    if (!inputs) return FAIL(problem, VERDICT_UNUSABLE, "a tick lacks its inputs");
    for (uint32_t seat = 0; seat < order->players; seat++) {
        const simctl_input *input = &inputs[seat];
        if (input->absent) continue;
        if (order->variable_input ? input->size > order->input_size
                                  : input->size != order->input_size)
            return FAIL(
                problem, VERDICT_UNUSABLE,
                "seat %" PRIu32 "'s input has %" PRIu32 " bytes, but the game's has %s%" PRIu32,
                seat, input->size, order->variable_input ? "at most " : "", order->input_size);
        if (input->size > 0 && !input->data)
            return FAIL(problem, VERDICT_UNUSABLE, "seat %" PRIu32 "'s input lacks its data", seat);
    }
    return true;
}

static bool has_sums(const struct order *order, const uint8_t *sums, struct problem *problem)
{
    return sums || !order->has_sums ||
           FAIL(problem, VERDICT_UNUSABLE,
                "a hash lacks the locating sums that the header promises");
}

static bool has_parts(const struct order *order, const struct entry *entry, struct problem *problem)
{
    if (entry->kind == ENTRY_START) return has_sums(order, entry->sums, problem);
    if (entry->kind == ENTRY_TICK)
        return order_takes_inputs(order, entry->inputs, problem) &&
               (!entry->hashed || has_sums(order, entry->sums, problem));
    return !entry_has_data(entry) || entry->data || entry->size == 0 ||
           FAIL(problem, VERDICT_UNUSABLE, "an entry has a size but no data");
}

bool order_write(struct order *order, const struct entry *entry, struct problem *problem)
{
    struct entry end;
    if (entry->kind == ENTRY_END) {
        end = *entry;
        end.tick = order->tick;
        entry = &end;
    }
    if (has_parts(order, entry, problem) && order_read(order, entry, problem)) return true;
    problem->verdict = VERDICT_UNUSABLE;
    return false;
}

bool order_write_hash(struct order *order, const uint8_t *sums, struct problem *problem)
{
    if (order->stage != STAGE_IN_TICK)
        return FAIL(problem, VERDICT_UNUSABLE, "a hash comes without its tick's inputs");
    if (!has_sums(order, sums, problem)) return false;
    order->stage = STAGE_BETWEEN_TICKS;
    return true;
}

void order_append_place(const struct order *order, struct problem *problem)
{
    if (has_started(order))
        text_append(problem->message, sizeof problem->message, " after tick %" PRIu64, order->tick);
    else
        text_append(problem->message, sizeof problem->message, " before its first state");
}
