/* Builds that run side by side, each sending its states through a channel. */
#ifndef HUNT_COMPARE_RACE_H
#define HUNT_COMPARE_RACE_H

#include "hunt/compare.h"
#include "hunt/compare/channel.h"
#include "run/stage.h"

/* One build, however it is run. */
struct racer {
    const char *name;
    const struct sim_ref *sim;
    struct channel *channel;
    void *context;
};

struct race_def {
    const struct racer *racers;
    size_t count;
    bool keep_going;
    struct progress progress;

    /* Each gets a racer's context. A race may be run more than once, to learn more. */
    bool (*start)(void *context, struct problem *problem);
    bool (*has_ended)(void *context, bool patient); /* as in struct receiver */
    void (*finish)(void *context, struct run *run); /* stops it, if it has not ended */
};

void race_run(const struct race_def *def, struct comparison *comparison);

#endif
