/* Runs a program that starts others, such as a build, none of which may outlive simctl. */
#ifndef OS_KEEPER_H
#define OS_KEEPER_H

#include "os/process.h"

/* As process_run, with all that it prints going to the open file `log`. A deferred interruption, or
 * simctl's death, ends all that it has started. */
int keeper_run(const struct process_def *def, int log);

#endif
