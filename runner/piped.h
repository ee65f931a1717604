/* The runner's side of `simctl compare --matrix`. It shares no files with simctl: the recording
 * comes on standard input, and all else goes out as runner/answer.h says. */
#ifndef RUNNER_PIPED_H
#define RUNNER_PIPED_H

#include "runner/replay.h"

/* Names the types whose layouts simctl is to hand over, and this platform's traits. */
void simctl_piped_describe(const struct host *host);

/* The input starts with the state's and the input's layout, each after its size as 32 bits. Past
 * `watchdog_s` in one tick the runner ends itself, where the system has alarms; 0 means never. */
void simctl_piped_replay(struct host *host, struct replay_def def, unsigned watchdog_s);

void simctl_piped_result(const struct result *result);

#endif
