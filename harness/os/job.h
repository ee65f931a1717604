/* Runs a build or a runner: feeds it, reads it as it goes, and ends it with all that it started.
 * Run in a pool that tidies (run/pool.h), none of that outlives simctl, however simctl ends. */
#ifndef OS_JOB_H
#define OS_JOB_H

#include "os/files.h"
#include "os/process.h"

enum { JOB_INPUTS = 2 };

struct job_def {
    const struct words *arguments;
    const struct words *environment;  /* NAME=VALUE, added to simctl's own; or NULL */
    const char *folder;               /* NULL for the working folder */
    struct mapping input[JOB_INPUTS]; /* its standard input, one after the other */
    double patience_s;                /* how long it may take; 0 for no limit */
    bool outlasts_interrupt;          /* it tidies up, so it runs even after Ctrl-C */
    bool forgets_git;                 /* as in process_def */
    int log;                          /* an open file that gets all that it prints; 0 for none */
    bool is_nested; /* the caller is part of a job, and this is to end with that */

    /* Gets standard output, which otherwise goes with the errors. Returns the patience from now on,
     * or 0 to leave the deadline where it is. */
    void *context;
    double (*take)(void *context, const uint8_t *data, size_t size);
};

struct job {
    int status, signal; /* one of the two is 0 */
    bool timed_out;
    struct buffer errors; /* the end of what it printed there, with a NUL after it */
};

/* Returns whether it exited with status 0. The job needs freeing either way. */
bool job_run(const struct job_def *def, struct job *job);
void job_free(struct job *job);

/* The line of its errors that best says why it failed, or how it ended. */
void job_explain(const struct job *job, char *reason, size_t capacity);

#endif
