/* Writes what a recording keeps of each state: its hash and sums, new paths, and keyframes. */
#ifndef RECORDER_SCRIBE_H
#define RECORDER_SCRIBE_H

#include "format/writer.h"
#include "recorder/imager.h"
#include "state/sums.h"

/* A recording ends with its last state in full, unless that is larger. */
enum { LARGEST_LAST_STATE = 4 << 20 };

/* Set the first three members, and zero the rest. */
struct scribe {
    struct writer *out;
    struct imager *imager;
    bool lean;

    struct sums sums;
    struct buffer snapshot; /* at a start past tick 0, the one that was loaded */
    size_t paths_seen;
    uint32_t paths_written;
    uint64_t keyframe_tick;
};

/* Ticks between keyframes: further apart for a larger state, so that they cost the same a tick. */
uint64_t keyframe_interval(size_t image_size);

/* For the imager's latest image. These return false with the result's verdict set. */
bool scribe_state(struct scribe *scribe, uint64_t tick, bool is_start, bool declare_paths);

/* Makes sure that a divergence after the last keyframe still has a state to be compared with. */
bool scribe_last_state(struct scribe *scribe, uint64_t tick);

void scribe_free(struct scribe *scribe);

#endif
