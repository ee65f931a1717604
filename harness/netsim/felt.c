#include "netsim/felt.h"

#include <math.h>

static uint32_t deeper(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static void halve_slices(struct felt *felt)
{
    for (size_t i = 0; i < SLICES / 2; i++) {
        struct slice a = felt->slices[2 * i];
        struct slice b = felt->slices[2 * i + 1];
        felt->slices[i] =
            (struct slice){a.frames + b.frames, a.stalls + b.stalls, deeper(a.deepest, b.deepest),
                           fmaxf(a.round_trip_ms, b.round_trip_ms), a.bytes + b.bytes};
    }
    for (size_t i = SLICES / 2; i < SLICES; i++) felt->slices[i] = (struct slice){0};
    felt->slice_s *= 2;
}

struct slice *felt_slice(struct felt *felt, double time_s)
{
    if (felt->slice_s == 0) felt->slice_s = 0.125;
    while (time_s / felt->slice_s >= SLICES) halve_slices(felt);
    return &felt->slices[(size_t)(time_s / felt->slice_s)];
}

void felt_moment(struct felt *felt, struct moment moment)
{
    if (felt->moment_count < MOMENTS) felt->moments[felt->moment_count++] = moment;
}

static void add(struct felt *sum, const struct felt *felt)
{
    sum->frames += felt->frames;
    sum->stalls += felt->stalls;
    sum->yields += felt->yields;
    sum->missed += felt->missed;
    sum->rollbacks += felt->rollbacks;
    sum->ticks_run += felt->ticks_run;
    for (size_t i = 0; i < DEPTHS; i++) sum->depths[i] += felt->depths[i];
    sum->deepest = deeper(sum->deepest, felt->deepest);
    sum->delay_ticks = deeper(sum->delay_ticks, felt->delay_ticks);
    sum->bytes += felt->bytes;
    sum->seconds += felt->seconds;
    sum->snapshots += felt->snapshots;
    sum->wrong_bytes += felt->wrong_bytes;
    sum->wrong_by_sum += felt->wrong_by_sum;
    sum->wrong_by_most = fmax(sum->wrong_by_most, felt->wrong_by_most);
    sum->tracked = deeper(sum->tracked, felt->tracked);
    sum->hashes_compared += felt->hashes_compared;
    sum->messages += felt->messages;
    sum->garbage += felt->garbage;
    sum->too_short += felt->too_short;
    sum->duplicate += felt->duplicate;
    sum->stale += felt->stale;
    sum->packets_received += felt->packets_received;
    sum->packets_missed += felt->packets_missed;
    sum->round_trip_ms += felt->round_trip_ms;
}

struct felt felt_of_all(const struct felt *players, size_t count)
{
    struct felt sum = {0};
    for (size_t i = 0; i < count; i++) add(&sum, &players[i]);
    return sum;
}

uint32_t felt_depth(const struct felt *felt, double percent)
{
    uint64_t seen = 0;
    for (uint32_t depth = 0; depth < DEPTHS - 1; depth++) {
        seen += felt->depths[depth];
        if ((double)seen * 100 >= (double)felt->rollbacks * percent) return depth;
    }
    return felt->deepest;
}

double felt_bytes_per_s(const struct felt *felt)
{
    return felt->seconds > 0 ? (double)felt->bytes / felt->seconds : 0;
}

double felt_per_frame(const struct felt *felt, double total)
{
    return felt->frames > 0 ? total / (double)felt->frames : 0;
}
