/* What one run's zones came to. A child fills it in, in shared memory, where only the part that is
 * used costs anything. */
#ifndef PROFILE_ZONE_LOG_H
#define PROFILE_ZONE_LOG_H

#include "recorder/result.h"

/* simctl/zones.h states the first four. */
enum {
    ZONE_NAME_SIZE = 64,
    ZONE_NAMES = 1000 + 1, /* the last stands for all that came too late */
    ZONE_LANES = 64,
    ZONE_DEPTH = 32,
    MOMENTS = 4,
    MOMENT_SPANS = 8192,
    TRACE_SPANS = 500000, /* and then those of the tick at hand, and of the slowest ticks */
    TRACE_ROOM = 2 * TRACE_SPANS
};

/* A lane is a thread, and after it has ended, the next of that name. This further one is simctl's,
 * and its spans have the names below. */
enum { LANE_OF_TICKS = ZONE_LANES };
enum { SPAN_TICK, SPAN_HASH };

struct zone_span {
    uint64_t start_ns, end_ns;
    uint32_t tick; /* only in LANE_OF_TICKS */
    uint16_t name;
    uint8_t lane, depth;
};

struct zone_total {
    uint64_t calls, total_ns, longest_ns;
    uint64_t self_ns; /* outside the zones within it */
};

/* One tick, with every zone that ran during it. */
struct zone_moment {
    struct zone_span tick; /* its `tick` is 0 while it is unused */
    uint32_t count;
    uint64_t left_out;
    struct zone_span spans[MOMENT_SPANS];
};

struct zone {
    uint16_t name;
    struct zone_total total; /* over all lanes */
};

struct zone_log {
    uint32_t name_count, lane_count;
    char names[ZONE_NAMES][ZONE_NAME_SIZE];
    char lanes[ZONE_LANES][ZONE_NAME_SIZE];
    struct zone_total totals[ZONE_LANES][ZONE_NAMES];
    uint64_t ticks, ticks_ns; /* that the totals cover */

    /* Marks that could not be followed. */
    _Atomic uint64_t too_deep, stray_ends, unended, laneless, unlisted;

    struct zone_moment moments[MOMENTS]; /* a typical tick, then the slowest */

    uint32_t zone_count;
    struct zone zones[ZONE_NAMES]; /* those that ran during the ticks, costliest first */

    uint64_t traced_until; /* the last tick of the unbroken stretch */
    uint32_t trace_count;
    struct zone_span trace[TRACE_ROOM];
};

/* After the child has ended: makes the log safe to read, whatever the game did to it. Then fills in
 * `zones`, sorts the trace by time with outer spans first, and notes what could not be followed. */
void zone_log_settle(struct zone_log *log, struct result *result);

#endif
