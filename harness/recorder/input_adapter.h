/* Hands a recording's inputs to a build whose input type may have changed since. */
#ifndef RECORDER_INPUT_ADAPTER_H
#define RECORDER_INPUT_ADAPTER_H

#include <simctl/sim.h>

#include "format/header.h"
#include "recorder/result.h"
#include "state/convert.h"

struct input_adapter {
    const struct header *build;
    uint32_t players;
    bool converts, checks_size;
    struct converter converter;
    struct buffer inputs, bytes;
};

/* With `exact`, a recorded field that the build lacks is VERDICT_UNUSABLE; else it is a note. */
bool input_adapter_open(struct input_adapter *adapter, const struct header *recorded,
                        const struct header *build, bool exact, struct result *result);

/* Returns NULL, with a sentence in the problem, for a value that no longer fits. */
const simctl_input *input_adapter_run(struct input_adapter *adapter, const simctl_input *inputs,
                                      struct problem *problem);

void input_adapter_free(struct input_adapter *adapter);

#endif
