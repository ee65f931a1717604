/* Recordings that are being read side by side. */
#ifndef HUNT_COMPARE_READING_H
#define HUNT_COMPARE_READING_H

#include "hunt/compare/inputs.h"
#include "recorder/clues.h"
#include "state/sums.h"

/* One recording, and how far it has been read. */
struct reel {
    struct recording recording;
    struct header header; /* a copy, which outlives reopening */
    struct flat flat;
    const struct entry *entry; /* its next start or tick; NULL once it has ended */
    bool has_started;
    uint64_t first_tick, last_tick;
    uint8_t sums[SUMS_SIZE];
    struct clues clues;
    struct problem problem; /* why it ended, if not at its end */
};

struct reading {
    const struct compare_recordings_def *def;
    struct comparison *comparison;
    struct result *result;
    struct panel panel;
    struct input_panel inputs;
    struct reel reels[MOST_SIDES];
    struct buffer blocks;
    bool wants_values; /* the states differ, and no image has yet shown how */
};

/* Once they have been read: gives the verdict, and says what it rests on. */
void reading_conclude(struct reading *reading);

#endif
