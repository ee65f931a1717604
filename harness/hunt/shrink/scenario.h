/* A tape as a scenario that a person can read. */
#ifndef HUNT_SHRINK_SCENARIO_H
#define HUNT_SHRINK_SCENARIO_H

#include "hunt/shrink/tape.h"
#include "run/stage.h"

struct scenario_text_def {
    const struct tape *tape;
    const struct palette *palette;
    const struct stage *stage;
    const char *path; /* where it will be, which its own paths are relative to */
    const char *description;
    bool by_name; /* fields where that loses nothing; otherwise every input is bytes */
    /* NULL, or a field whose first value is expected at the last tick. */
    const struct difference *expected;
    /* The build that has the other value. With `expected`, the scenario names it in place of the
     * stage's, and so fails until that is mended. */
    const struct sim_ref *faulty;
};

/* Appends to `text`. Fails only for lack of memory. */
bool scenario_text(const struct scenario_text_def *def, struct buffer *text);

#endif
