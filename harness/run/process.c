#include "run/process.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "run/child.h"

enum { NOT_STARTED = 127, MOST_OUTPUT = 16 << 20 };

static _Noreturn void become(const struct process_def *def, int out, pid_t parent)
{
    child_tie_to_parent(parent);
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(null, STDIN_FILENO);
    dup2(out, STDOUT_FILENO);
    dup2(def->with_errors ? out : null, STDERR_FILENO);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    if (!def->folder || chdir(def->folder) == 0)
        execvp(def->arguments[0], (char *const *)def->arguments);
    _exit(NOT_STARTED);
}

int process_run(const struct process_def *def, struct buffer *output)
{
    int ends[2];
    if (!buffer_reserve(output, 1)) return NOT_STARTED;
    output->data[output->size] = '\0';
    if (pipe2(ends, O_CLOEXEC) != 0) return NOT_STARTED;
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0) become(def, ends[1], parent);
    close(ends[1]);
    char block[4096];
    for (ssize_t got; pid > 0 && (got = read(ends[0], block, sizeof block)) > 0;) {
        if (output->size > MOST_OUTPUT || !buffer_reserve(output, (size_t)got + 1)) continue;
        buffer_append(output, block, (size_t)got);
        output->data[output->size] = '\0';
    }
    close(ends[0]);
    int status = 0;
    if (pid < 0 || waitpid(pid, &status, 0) != pid) return NOT_STARTED;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void commit_around(const char *file, char *commit, size_t capacity)
{
    static const char *const arguments[] = {"git", "rev-parse", "--verify", "-q", "HEAD", NULL};
    char folder[PATH_MAX];
    struct buffer output = {0};
    text_copy(folder, sizeof folder, file);
    bool found =
        process_run(&(struct process_def){arguments, dirname(folder), false}, &output) == 0;
    text_copy(commit, capacity, found ? (const char *)output.data : "");
    commit[strcspn(commit, "\n")] = '\0';
    buffer_free(&output);
}
