/* What a player would have felt of a match. */
#ifndef NETSIM_FELT_H
#define NETSIM_FELT_H

#include <simctl/net.h>

enum { DEPTHS = 512, SLICES = 240, MOMENTS = 64 };

/* A stretch of the match's time. */
struct slice {
    uint32_t frames, stalls, deepest;
    float round_trip_ms; /* the worst */
    uint64_t bytes;
};

enum moment_kind { MOMENT_STARTED, MOMENT_LEFT, MOMENT_VANISHED, MOMENT_DROPPED, MOMENT_DESYNC };

struct moment {
    enum moment_kind kind;
    uint32_t match;
    uint64_t tick;
    double time_s;
};

/* Zeroed, nothing was played. */
struct felt {
    uint64_t frames;
    uint64_t stalls; /* frames in which an input was late */
    uint64_t yields; /* frames sat out for a slower clock */
    uint64_t missed; /* frames that simulating left no time for */
    uint64_t rollbacks, ticks_run;
    uint64_t depths[DEPTHS]; /* how many rollbacks had each; the last counts all deeper ones */
    uint32_t deepest, delay_ticks;
    uint64_t bytes; /* sent, with UDP's and IP's headers */
    double seconds;

    uint64_t snapshots, wrong_bytes;
    double wrong_by_sum, wrong_by_most;
    uint32_t tracked;

    uint64_t hashes_compared, messages;
    uint64_t garbage, too_short, duplicate, stale;
    uint64_t packets_received, packets_missed; /* on its links, at its last frame */
    double round_trip_ms;                      /* summed over the frames, of its slowest link */

    double slice_s;
    struct slice slices[SLICES];
    uint32_t moment_count;
    struct moment moments[MOMENTS];
};

/* The slice of a time. When the match outgrows them, they become twice as long. */
struct slice *felt_slice(struct felt *felt, double time_s);

void felt_moment(struct felt *felt, struct moment moment);

/* The figures of several players added up, with no timeline. */
struct felt felt_of_all(const struct felt *players, size_t count);

/* The depth that this percentage of the rollbacks did not exceed. */
uint32_t felt_depth(const struct felt *felt, double percent);

/* Both are 0 for no frames. */
double felt_bytes_per_s(const struct felt *felt);
double felt_per_frame(const struct felt *felt, double total);

#endif
