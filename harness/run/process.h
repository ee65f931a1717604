/* Runs another program, such as git or a compiler. */
#ifndef RUN_PROCESS_H
#define RUN_PROCESS_H

#include <sys/types.h>

#include "base/buffer.h"
#include "run/interruption.h"

enum { PROCESS_NOT_STARTED = 127 };

struct process_def {
    const char *const *arguments; /* ends with NULL; the first is looked up on PATH */
    const char *folder;           /* NULL for the working folder */
    bool with_errors;             /* its stderr goes into the output too, not nowhere */
    bool forgets_git; /* it does not inherit the variables that tie git to one repository */
    bool tidies;      /* if simctl dies, it gets SIGTERM in place of SIGKILL */
};

/* Waits for it, and returns its exit status, 128 plus its signal, or 127 if it could not start.
 * Up to 16 MiB of what it printed is appended to `output`, with a NUL that the size does not count.
 */
int process_run(const struct process_def *def, struct buffer *output);

/* The parts of that. Starting returns -1 on failure; `status` is from waitpid. */
pid_t process_start(const struct process_def *def, int output);
int process_status(int status);

/* Runs a program that talks to the user, with simctl's own standard input. Ctrl-C is its alone. */
int process_hand_over(const char *const *arguments, int output);

/* A program that starts others, such as a build. */
struct job_def {
    struct process_def process;
    int log; /* an open file, for all that it prints */
};

/* As process_run. A deferred interruption, or simctl's death, ends all that the job has started. */
int process_run_job(const struct job_def *def);

/* The commit that the git checkout around a file is at; "" if there is none. */
void commit_around(const char *file, char *commit, size_t capacity);

#endif
