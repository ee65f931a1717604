/* A runner's arguments. */
#ifndef RUNNER_CALL_H
#define RUNNER_CALL_H

#include "recorder/rerun.h"

struct call {
    const char *in, *out, *content_path;
    bool describes, is_piped;
    uint64_t watchdog_s;
    struct rerun_def def; /* with no streams */
};

/* The words end with NULL. Returns whether they are well formed. */
bool simctl_call_parse(struct call *call, char **words);

#endif
