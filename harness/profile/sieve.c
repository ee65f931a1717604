#include "profile/sieve.h"

#include "profile/listener.h"

enum { NARROWEST_PART = 1000 }; /* of a tick, that a crowded timeline still shows */

void sieve_open(struct sieve *sieve, const struct sieve_def *def, bool from_start)
{
    *sieve = (struct sieve){def, UINT64_MAX, def->traces && from_start};
}

static uint64_t length_of(const struct zone_span *span)
{
    return span->end_ns - span->start_ns;
}

static void trace(struct sieve *sieve, const struct zone_span *span)
{
    struct zone_log *log = sieve->def->log;
    if (!sieve->is_tracing) return;
    if (log->trace_count < TRACE_ROOM)
        log->trace[log->trace_count++] = *span;
    else
        log->unlisted++;
}

/* A zone on another thread may end long after a tick that it ran beside. */
static void offer(struct zone_moment *moment, const struct zone_span *span)
{
    const struct zone_span *tick = &moment->tick;
    if (!tick->tick || span->end_ns <= tick->start_ns || span->start_ns >= tick->end_ns) return;
    bool is_narrow = length_of(span) < length_of(tick) / NARROWEST_PART;
    if (moment->count >= (is_narrow ? MOMENT_SPANS / 4 : MOMENT_SPANS))
        moment->left_out++;
    else
        moment->spans[moment->count++] = *span;
}

static void take(void *context, const struct zone_span *span)
{
    struct sieve *sieve = context;
    trace(sieve, span);
    for (int i = 0; i < MOMENTS; i++) offer(&sieve->def->log->moments[i], span);
}

static void open_moment(struct zone_moment *moment, struct zone_span tick)
{
    moment->tick = tick;
    moment->count = 0;
    moment->left_out = 0;
}

void sieve_tick(struct sieve *sieve, struct zone_span tick, uint64_t hash_end_ns)
{
    const struct sieve_def *def = sieve->def;
    struct zone_log *log = def->log;
    uint64_t ns = length_of(&tick);
    uint64_t off_ns = ns > def->median_ns ? ns - def->median_ns : def->median_ns - ns;
    uint32_t rank = 0;
    log->ticks++;
    log->ticks_ns += ns;
    if (off_ns < sieve->off_median_ns) {
        sieve->off_median_ns = off_ns;
        open_moment(&log->moments[0], tick);
    }
    while (rank < def->slowest_count && def->slowest[rank].tick != tick.tick) rank++;
    bool is_slow = rank < def->slowest_count;
    if (is_slow && rank + 1 < MOMENTS) open_moment(&log->moments[rank + 1], tick);

    bool has_room = log->trace_count < TRACE_SPANS;
    if (has_room) log->traced_until = tick.tick;
    sieve->is_tracing = def->traces && (has_room || is_slow);
    trace(sieve, &tick);
    trace(sieve,
          &(struct zone_span){tick.end_ns, hash_end_ns, tick.tick, SPAN_HASH, LANE_OF_TICKS, 0});
    sieve_drain(sieve);
}

void sieve_drain(struct sieve *sieve)
{
    listener_drain(take, sieve);
}
