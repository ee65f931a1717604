/* Loads a game's code, and finds out all that can be known of it before a match. Child only. */
#ifndef RUN_MODULE_H
#define RUN_MODULE_H

#include <simctl/sim.h>

#include "format/header.h"
#include "run/stage.h"
#include "run/watch.h"

struct module {
    simctl_sim_def def; /* with its defaults filled in */
    void *handle;       /* from dlopen; NULL for what is built in */
    bool copies_state;  /* a copy of the struct is a snapshot */
};

/* Fills in what `build` says of a build: names, form, sizes and layouts. It is the caller's to
 * free, on failure too. Code stays loaded until the process ends. */
bool module_load(struct module *module, const struct sim_ref *sim, struct header *build,
                 struct watch *watch);

#endif
