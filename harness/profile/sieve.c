#include "profile/sieve.h"

#include "profile/listener.h"

enum { NARROWEST_PART = 1000 }; /* of a tick, that a crowded timeline still shows */

void sieve_open(struct sieve *sieve, const struct profile *profile,
                const struct build_profile *build)
{
    *sieve = (struct sieve){.profile = profile,
                            .build = build,
                            .median_ns = spread_at(&build->tick, 500),
                            .off_median_ns = UINT64_MAX,
                            .is_tracing = profile->def.traces && profile->def.since == 0};
}

static uint64_t length_of(const struct span *span)
{
    return span->end_ns - span->start_ns;
}

static void trace(struct sieve *sieve, const struct span *span)
{
    struct zone_log *log = sieve->build->zones;
    if (!sieve->is_tracing) return;
    if (log->trace_count < TRACE_ROOM)
        log->trace[log->trace_count++] = *span;
    else
        log->unlisted++;
}

/* A zone on another thread may end long after a tick that it ran beside. */
static void offer(struct zone_moment *moment, const struct span *span)
{
    const struct span *tick = &moment->tick;
    if (!tick->tick || span->end_ns <= tick->start_ns || span->start_ns >= tick->end_ns) return;
    bool is_narrow = length_of(span) < length_of(tick) / NARROWEST_PART;
    if (moment->count >= (is_narrow ? MOMENT_SPANS / 4 : MOMENT_SPANS))
        moment->left_out++;
    else
        moment->spans[moment->count++] = *span;
}

static void take(void *context, const struct span *span)
{
    struct sieve *sieve = context;
    trace(sieve, span);
    for (int i = 0; i < MOMENTS; i++) offer(&sieve->build->zones->moments[i], span);
}

static void open_moment(struct zone_moment *moment, struct span tick)
{
    moment->tick = tick;
    moment->count = 0;
    moment->left_out = 0;
}

void sieve_tick(struct sieve *sieve, struct span tick, uint64_t hash_end_ns)
{
    const struct build_profile *build = sieve->build;
    struct zone_log *log = build->zones;
    uint64_t ns = length_of(&tick);
    uint64_t off_ns = ns > sieve->median_ns ? ns - sieve->median_ns : sieve->median_ns - ns;
    uint32_t rank = 0;
    log->ticks++;
    log->ticks_ns += ns;
    if (off_ns < sieve->off_median_ns) {
        sieve->off_median_ns = off_ns;
        open_moment(&log->moments[0], tick);
    }
    while (rank < build->slowest_count && build->slowest[rank].tick != tick.tick) rank++;
    bool is_slow = rank < build->slowest_count;
    if (is_slow && rank + 1 < MOMENTS) open_moment(&log->moments[rank + 1], tick);

    bool has_room = log->trace_count < TRACE_SPANS;
    if (has_room) log->traced_until = tick.tick;
    sieve->is_tracing = sieve->profile->def.traces && (has_room || is_slow);
    trace(sieve, &tick);
    trace(sieve, &(struct span){tick.end_ns, hash_end_ns, tick.tick, SPAN_HASH, LANE_OF_TICKS, 0});
    sieve_drain(sieve);
}

void sieve_drain(struct sieve *sieve)
{
    listener_drain(take, sieve);
}
