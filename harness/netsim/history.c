#include "netsim/history.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"

static const struct log_entry *entry_at(const struct history *history, uint64_t offset)
{
    return (const void *)(history->log->bytes + offset);
}

static size_t offset_after(const struct history *history, size_t offset)
{
    size_t next = offset + log_entry_size(entry_at(history, offset));
    scroll_advance(history->log, offset, next);
    return next;
}

const struct log_entry *history_entry(const struct history *history, size_t index)
{
    struct bookmark *mark = history->bookmark;
    if (index < mark->index) *mark = (struct bookmark){0, history->stay->log_start};
    for (; mark->index < index; mark->index++) mark->offset = offset_after(history, mark->offset);
    return entry_at(history, mark->offset);
}

static bool read_stay(struct history *history, const struct arena *arena, struct problem *problem)
{
    const struct stay *stay = history->stay;
    uint64_t per_match = arena->def->scenario->ticks + 1;
    *history->bookmark = (struct bookmark){0, stay->log_start};
    history->has_inputs = !stay->is_client;
    history->first = entry_at(history, stay->log_start)->position;
    for (size_t offset = stay->log_start; offset < stay->log_end;
         offset = offset_after(history, offset)) {
        const struct log_entry *entry = entry_at(history, offset);
        bool needs_inputs = history->count > 0 && entry->position % per_match > 0;
        bool follows = history->has_inputs ? entry->position == history->first + history->count &&
                                                 needs_inputs == (entry->inputs_size > 0)
                                           : entry->position >= history->last;
        if (!follows)
            return FAIL(problem, VERDICT_FINDINGS,
                        "the protocol is at fault: peer %" PRIu32 " confirmed tick %" PRIu64
                        " out of turn",
                        history->seat, entry->position % per_match);
        history->count++;
        history->last = entry->position;
    }
    return true;
}

static int by_length(const void *left, const void *right)
{
    const struct history *a = left;
    const struct history *b = right;
    if (a->has_inputs != b->has_inputs) return a->has_inputs ? -1 : 1;
    if (a->last != b->last) return a->last > b->last ? -1 : 1;
    return a->stay < b->stay ? -1 : 1;
}

/* A client's states all come from its host. A joiner's first comes from whoever sat in the seat
 * that it asked. */
static const struct history *find_sponsor(const struct histories *histories,
                                          const struct history *history)
{
    const struct history *found = NULL;
    for (size_t i = 0; i < histories->count; i++) {
        const struct history *other = &histories->items[i];
        if (other == history || !other->has_inputs) continue;
        if (!history->has_inputs) return other;
        if (other->seat == history->stay->sponsor && other->first <= history->first &&
            other->last >= history->first && other->stay->started_us < history->stay->started_us &&
            (!found || other->stay > found->stay))
            found = other;
    }
    return found;
}

bool histories_read(struct histories *histories, const struct arena *arena, struct problem *problem)
{
    *histories = (struct histories){.items = calloc(PEERS * MOST_STAYS, sizeof(struct history))};
    if (!histories->items) return FAIL_MEMORY(problem);
    for (uint32_t seat = 0; seat < places_of(arena->def); seat++) {
        const struct arena_seat *shared = &arena->seats[seat];
        size_t size = shared->stay_count ? shared->stays[shared->stay_count - 1].log_end : 0;
        if (size == 0) continue;
        if (!scroll_of_file(&histories->logs[seat], shared->log, size, problem)) return false;
        for (uint32_t i = 0; i < shared->stay_count; i++) {
            if (shared->stays[i].log_end <= shared->stays[i].log_start) continue;
            struct history *history = &histories->items[histories->count];
            *history = (struct history){.seat = seat,
                                        .stay = &shared->stays[i],
                                        .log = &histories->logs[seat],
                                        .bookmark = &histories->bookmarks[histories->count++]};
            if (!read_stay(history, arena, problem)) return false;
        }
    }
    qsort(histories->items, histories->count, sizeof *histories->items, by_length);
    for (size_t i = 0; i < histories->count; i++)
        histories->items[i].sponsor = find_sponsor(histories, &histories->items[i]);
    for (size_t i = 0; i < histories->count; i++) {
        const struct history *root = &histories->items[i];
        while (root->sponsor) root = root->sponsor;
        histories->items[i].has_root = root->has_inputs && root->first == 0;
    }
    return true;
}

void histories_free(struct histories *histories)
{
    for (uint32_t seat = 0; seat < PEERS; seat++) scroll_close(&histories->logs[seat]);
    free(histories->items);
}

const struct log_entry *history_inputs(const struct history *history, uint64_t position)
{
    while (position <= history->first && history->sponsor) history = history->sponsor;
    return history_entry(history, position - history->first);
}

uint64_t histories_fork(const struct history *a, const struct history *b)
{
    for (uint64_t position = 1; position <= a->last && position <= b->last; position++) {
        const struct log_entry *ours = history_inputs(a, position);
        const struct log_entry *theirs = history_inputs(b, position);
        if (ours->inputs_size != theirs->inputs_size ||
            memcmp(ours + 1, theirs + 1, ours->inputs_size) != 0)
            return position;
    }
    return 0;
}

void entry_inputs(const struct log_entry *entry, uint32_t players, simctl_input *inputs)
{
    struct cursor cursor = {(const uint8_t *)(entry + 1), entry->inputs_size, false};
    for (uint32_t seat = 0; seat < players; seat++) {
        uint32_t size = cursor_u32(&cursor);
        inputs[seat] = size == ABSENT_SIZE
                           ? (simctl_input){.absent = true}
                           : (simctl_input){.data = cursor_take(&cursor, size), .size = size};
    }
}
