/* A live state, and the ways in which the recorder may look at it. */
#ifndef RECORDER_SUBJECT_H
#define RECORDER_SUBJECT_H

#include <simctl/sim.h>

#include "format/header.h"

struct subject {
    /* This build, as a recording of its own would describe it: its form, sizes and layouts. */
    const struct header *build;
    const void *state;

    /* Each may be NULL. One that returns false has set the result's verdict. */
    void *context;
    bool (*describe)(void *context, simctl_visitor *visitor);
    bool (*save)(void *context, struct buffer *out);
    /* A snapshot that another process can load; it leaves `out` empty where there is none. */
    bool (*keyframe)(void *context, struct buffer *out);
    bool (*load_keyframe)(void *context, const uint8_t *data, size_t size);

    /* As in run/tracker.h, or NULL. With it, only one imager may have the subject. */
    void *tracker;
    bool (*list_writes)(void *tracker, struct buffer *ranges);
};

#endif
