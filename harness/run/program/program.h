/* A game that is a program of its own, and embeds the recorder.
 *
 * simctl starts it with the path of its agent, a library that the recorder loads. The agent is the
 * harness itself. In there, run/program/inside.h makes a simctl_sim_def of the game's loop; and out
 * here, run/program/proxy.h makes one whose hooks call those. So every command sees a game like any
 * other. Work that must be in the game's very process goes there as an errand.
 */
#ifndef RUN_PROGRAM_PROGRAM_H
#define RUN_PROGRAM_PROGRAM_H

#include <limits.h>

#include "base/problem.h"

/* Is this file an executable or a script, and no shared library? */
bool program_is(const char *path);

/* Refuses one that cannot be driven, where that can be told without starting it. */
bool program_admits(const char *path, struct problem *problem);

bool program_find_agent(char path[PATH_MAX], struct problem *problem);

/* Just before the exec. */
void program_set_environment(const char *agent);

#endif
