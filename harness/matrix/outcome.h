/* What came of one run on one target. It holds no pointers, so processes can pass it on. */
#ifndef MATRIX_OUTCOME_H
#define MATRIX_OUTCOME_H

#include "os/files.h"
#include "recorder/result.h"

#define NEVER UINT64_MAX

enum { UNDEFINED_KEPT = 64, UNDEFINED_OVERFLOW = 0 };

/* A line where the sanitizer saw a signed overflow, or a cast of a value in one range. */
struct undefined {
    uint64_t kind; /* UNDEFINED_OVERFLOW, or a cast's range */
    uint32_t line;
    char file[PATH_SIZE];
    uint64_t first_tick, last_tick;
};

/* What C leaves to the platform, as the runner found it there. */
struct traits {
    uint64_t long_size, size_size;
    bool evaluates_left_first;
};

struct outcome {
    struct result result;
    bool is_built, is_cached;
    bool has_finished; /* it lived to the last tick that it was to run */
    uint64_t code_hash;
    struct traits traits;

    /* The folder has "hashes", one a state from `start_tick` on, and "recording". */
    struct file_path folder;
    uint64_t start_tick, states;
    uint64_t trace; /* a hash of those hashes */

    uint64_t libm_calls; /* noted in the folder's "calls" */
    uint32_t undefined_count;
    struct undefined undefined[UNDEFINED_KEPT];
};

/* Did the game get to run, so that the verdict is about it? */
bool outcome_ran(const struct outcome *outcome);

/* The first tick at which it left the recording or died, or NEVER. It must have run. */
uint64_t outcome_first_bad(const struct outcome *outcome);

/* The first tick at which two runs differ or either dies, or NEVER if all that both ran agrees. */
uint64_t outcomes_first_difference(const struct outcome *a, const struct outcome *b);

/* Visits what differs between the full states that two runs wrote at a tick. Returns false if
 * either wrote none. */
bool outcomes_diff(const struct outcome *a, const struct outcome *b, uint64_t tick,
                   difference_visit *visit, void *context);

#endif
