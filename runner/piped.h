/* The runner's side of `simctl compare --matrix`. It shares no files with simctl: the recording
 * comes on standard input, and all else goes out as runner/answer.h says. */
#ifndef RUNNER_PIPED_H
#define RUNNER_PIPED_H

#include "runner/call.h"

struct pipeline {
    const struct result *result;
    unsigned watchdog_s;
};

/* Sets the standard streams up, before any is used. */
void simctl_piped_begin(void);

/* Names the types whose layouts simctl is to hand over, and this platform's traits. Unless that is
 * all that the call asks for, it then reads the state's and the input's layout, each after its size
 * as 32 bits, and connects the rerun to the pipes. Returns whether to open it.
 *
 * Past the call's watchdog in one tick the runner ends itself, where the system has alarms. The
 * pipeline must outlast the rerun's ticks. */
bool simctl_piped_open(struct pipeline *pipeline, struct rerun *rerun, const struct call *call);

void simctl_piped_end(const struct result *result);

#endif
