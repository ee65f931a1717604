/* Runs another program, such as git or a compiler. */
#ifndef RUN_PROCESS_H
#define RUN_PROCESS_H

#include "base/buffer.h"

struct process_def {
    const char *const *arguments; /* ends with NULL; the first is looked up on PATH */
    const char *folder;           /* NULL for the working folder */
    bool with_errors;             /* its stderr goes into the output too, not nowhere */
};

/* Waits for it, and returns its exit status, 128 plus its signal, or 127 if it could not start.
 * Up to 16 MiB of what it printed is appended to `output`, with a NUL that the size does not count.
 */
int process_run(const struct process_def *def, struct buffer *output);

/* The commit that the git checkout around a file is at; "" if there is none. */
void commit_around(const char *file, char *commit, size_t capacity);

#endif
