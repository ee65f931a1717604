/* Modules that were built with ASan or UBSan. Their runtime has to be in a process from its start,
 * and to be told that a report is fatal, so simctl starts itself again when it meets one. */
#ifndef RUN_SANITIZER_H
#define RUN_SANITIZER_H

#include "run/watch.h"

/* First thing in main: restarts at once if a --sim among the arguments needs that. */
void sanitizer_start(char **arguments);

/* Can this process load the module? If not, it is VERDICT_UNUSABLE, and a restart is wanted. */
bool sanitizer_admits(const char *module, struct problem *problem);

/* The same in a child, whose game is about to load a library. The restart is simctl's. */
bool sanitizer_admits_library(const char *library, struct problem *problem);

bool sanitizer_has_asan(void);

/* If a restart is wanted, runs this program again with these arguments, and does not return. */
void sanitizer_restart(char **arguments);

/* Before a game that is a program is started: sets the environment that it needs for the same. */
void sanitizer_set_for_program(void);

/* In a child: a report's summary becomes a note in this watch. If nobody will read the report
 * itself, the child is `quiet`. */
void sanitizer_arm(struct watch *watch, bool quiet);

/* Finds that note, and copies the kind of error out of it: "heap-buffer-overflow". */
bool sanitizer_report_in(const struct result *result, char *kind, size_t capacity);

#endif
