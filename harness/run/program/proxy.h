/* Hooks that stand in for those of a game in another process. Child only. */
#ifndef RUN_PROGRAM_PROXY_H
#define RUN_PROGRAM_PROXY_H

#include "run/module.h"

/* As module_load. Each state is a new start of the program, whose death is this process's too. */
bool proxy_load(struct module *module, const struct sim_ref *sim, struct header *build,
                struct watch *watch);

#endif
