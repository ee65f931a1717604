#include "profile/zone_log.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"

static void mend_name(char *name)
{
    name[ZONE_NAME_SIZE - 1] = '\0';
    text_repair(name);
}

static uint32_t keep_sound_spans(const struct zone_log *log, struct zone_span *spans,
                                 uint32_t count, uint32_t room)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count && i < room; i++) {
        const struct zone_span *span = &spans[i];
        bool is_known = span->lane < log->lane_count && span->name < log->name_count;
        if ((is_known || span->lane == LANE_OF_TICKS) && span->depth < ZONE_DEPTH &&
            span->start_ns <= span->end_ns)
            spans[kept++] = *span;
    }
    return kept;
}

static void mend(struct zone_log *log)
{
    if (log->name_count > ZONE_NAMES) log->name_count = ZONE_NAMES;
    if (log->lane_count > ZONE_LANES) log->lane_count = ZONE_LANES;
    for (uint32_t i = 0; i < log->name_count; i++) mend_name(log->names[i]);
    for (uint32_t i = 0; i < log->lane_count; i++) {
        mend_name(log->lanes[i]);
        if (!*log->lanes[i]) text_append(log->lanes[i], ZONE_NAME_SIZE, "thread %" PRIu32, i);
    }
    for (struct zone_moment *moment = log->moments; moment < log->moments + MOMENTS; moment++)
        moment->count = keep_sound_spans(log, moment->spans, moment->count, MOMENT_SPANS);
    log->trace_count = keep_sound_spans(log, log->trace, log->trace_count, TRACE_ROOM);
}

static int costliest_first(const void *first, const void *second)
{
    const struct zone *a = first;
    const struct zone *b = second;
    if (a->total.total_ns != b->total.total_ns)
        return a->total.total_ns > b->total.total_ns ? -1 : 1;
    return a->name - b->name;
}

static int earliest_first(const void *first, const void *second)
{
    const struct zone_span *a = first;
    const struct zone_span *b = second;
    if (a->start_ns != b->start_ns) return a->start_ns < b->start_ns ? -1 : 1;
    if (a->end_ns != b->end_ns) return a->end_ns > b->end_ns ? -1 : 1;
    return a->depth - b->depth;
}

static void add_up(struct zone_log *log)
{
    log->zone_count = 0;
    for (uint32_t name = 0; name < log->name_count; name++) {
        struct zone_total sum = {0};
        for (uint32_t lane = 0; lane < log->lane_count; lane++) {
            const struct zone_total *part = &log->totals[lane][name];
            sum.calls += part->calls;
            sum.total_ns += part->total_ns;
            sum.self_ns += part->self_ns;
            if (part->longest_ns > sum.longest_ns) sum.longest_ns = part->longest_ns;
        }
        if (sum.calls > 0) log->zones[log->zone_count++] = (struct zone){(uint16_t)name, sum};
    }
    qsort(log->zones, log->zone_count, sizeof *log->zones, costliest_first);
}

static void note_count(struct result *result, uint64_t count, const char *what)
{
    if (count > 0) result_note(result, "%s (%" PRIu64 " in all)", what, count);
}

void zone_log_settle(struct zone_log *log, struct result *result)
{
    mend(log);
    add_up(log);
    qsort(log->trace, log->trace_count, sizeof *log->trace, earliest_first);
    note_count(result, log->unended,
               "zones that never ended are not counted; give each simctl_zone_begin its "
               "simctl_zone_end, or use SIMCTL_ZONE");
    note_count(result, log->stray_ends,
               "simctl_zone_end was called with no zone open; a zone must end on the thread that "
               "began it");
    note_count(result, log->too_deep, "zones more than 32 deep count as part of the 32nd");
    note_count(result, log->laneless, "zones on threads past the first 64 are not counted");
    note_count(result, log->unlisted,
               "a tick had too many zones to list, so some are in the totals but in no timeline or "
               "trace");
    if (log->name_count == ZONE_NAMES)
        result_note(result, "zones with names past the first 1,000 are counted together as \"%s\"",
                    log->names[ZONE_NAMES - 1]);
}
