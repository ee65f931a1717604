/* Opens gdb on a game that is about to make a store. */
#ifndef HUNT_BISECT_GDB_H
#define HUNT_BISECT_GDB_H

#include "hunt/bisect/trace.h"

/* No gdb is VERDICT_ERROR. */
bool gdb_is_installed(struct problem *problem);

/* Hands the terminal to gdb, and returns when that ends. It prints to `output`, a file number. */
bool gdb_open(const struct trace_def *def, const struct trace *trace, const struct write *write,
              int output, struct problem *problem);

#endif
