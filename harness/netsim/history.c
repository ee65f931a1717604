#include "netsim/history.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/bytes.h"

static const struct log_entry *entry_at(const void *log, uint64_t offset)
{
    return (const void *)((const uint8_t *)log + offset);
}

static bool read_stay(struct history *history, const void *log, const struct arena *arena,
                      struct problem *problem)
{
    const struct stay *stay = history->stay;
    uint64_t per_match = arena->def->scenario->ticks + 1;
    size_t most = (size_t)(stay->log_end - stay->log_start) / sizeof(struct log_entry);
    if (!(history->entries = calloc(most, sizeof(void *)))) return FAIL_MEMORY(problem);
    history->has_inputs = !stay->is_client;
    history->first = entry_at(log, stay->log_start)->position;
    for (uint64_t offset = stay->log_start; offset < stay->log_end;) {
        const struct log_entry *entry = entry_at(log, offset);
        bool needs_inputs = history->count > 0 && entry->position % per_match > 0;
        bool follows = history->has_inputs ? entry->position == history->first + history->count &&
                                                 needs_inputs == (entry->inputs_size > 0)
                                           : entry->position >= history->last;
        if (!follows)
            return FAIL(problem, VERDICT_FINDINGS,
                        "the protocol is at fault: peer %" PRIu32 " confirmed tick %" PRIu64
                        " out of turn",
                        history->seat, entry->position % per_match);
        history->entries[history->count++] = entry;
        history->last = entry->position;
        offset += log_entry_size(entry);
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
        void *log = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, shared->log, 0);
        if (log == MAP_FAILED) return FAIL_MEMORY(problem);
        histories->logs[seat] = log;
        histories->sizes[seat] = size;
        for (uint32_t i = 0; i < shared->stay_count; i++) {
            if (shared->stays[i].log_end <= shared->stays[i].log_start) continue;
            struct history *history = &histories->items[histories->count++];
            *history = (struct history){.seat = seat, .stay = &shared->stays[i]};
            if (!read_stay(history, log, arena, problem)) return false;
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
    for (size_t i = 0; i < histories->count; i++) free(histories->items[i].entries);
    for (uint32_t seat = 0; seat < PEERS; seat++)
        if (histories->logs[seat]) munmap(histories->logs[seat], histories->sizes[seat]);
    free(histories->items);
}

const struct log_entry *history_inputs(const struct history *history, uint64_t position)
{
    while (position <= history->first && history->sponsor) history = history->sponsor;
    return history->entries[position - history->first];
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
