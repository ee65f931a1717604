/* Starts other processes. Each dies with the one that started it. */
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include <sys/types.h>

#include "base/buffer.h"
#include "os/interruption.h"
#include "os/words.h"

enum { PROCESS_NOT_STARTED = 127, PROCESS_STREAMS = 3 };

struct process_def {
    const char *const *arguments;    /* ends with NULL; the first is looked up on PATH */
    const struct words *environment; /* NAME=VALUE, added to simctl's own; or NULL */
    const char *folder;              /* NULL for the working folder */
    bool with_errors;                /* process_run takes its stderr too, and does not drop it */
    bool forgets_git; /* it does not inherit the variables that tie git to one repository */
    bool tidies;      /* if simctl dies, it gets SIGTERM in place of SIGKILL */
    bool leads;       /* it has a session of its own, and so no terminal to ask a password on */
    bool leaves_no_core;
};

/* Waits for it, and returns its exit status, 128 plus its signal, or 127 if it could not start.
 * Up to 16 MiB of what it printed is appended to `output`, with a NUL that the size does not count.
 */
int process_run(const struct process_def *def, struct buffer *output);

/* Runs a program that talks to the user, with simctl's own standard input. Ctrl-C is its alone. */
int process_hand_over(const char *const *arguments, int output);

/* `streams` are its standard input, output and error; -1 is /dev/null. Returns -1 on failure. */
pid_t process_start(const struct process_def *def, const int streams[PROCESS_STREAMS]);

/* As fork. */
pid_t process_fork(void);

/* Before an exec: no signal stays blocked or ignored on simctl's account. */
void process_free_signals(void);

#endif
