#include "run/process.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "run/child.h"

enum { MOST_OUTPUT = 16 << 20 };

static _Noreturn void become(const char *const *arguments)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    execvp(arguments[0], (char *const *)arguments);
    _exit(PROCESS_NOT_STARTED);
}

/* git sets these for its hooks and aliases, and with them any folder would be the user's. */
static void forget_git(void)
{
    static const char *const names[] = {
        "GIT_DIR",    "GIT_WORK_TREE", "GIT_INDEX_FILE",       "GIT_COMMON_DIR",
        "GIT_PREFIX", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_SHALLOW_FILE"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) unsetenv(names[i]);
}

static pid_t fork_tied(void)
{
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0) child_tie_to_parent(parent);
    return pid;
}

pid_t process_start(const struct process_def *def, int output)
{
    pid_t pid = fork_tied();
    if (pid != 0) return pid;
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(null, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(def->with_errors ? output : null, STDERR_FILENO);
    if (def->forgets_git) forget_git();
    if (def->tidies) interruption_on_orphaning();
    if (def->folder && chdir(def->folder) != 0) _exit(PROCESS_NOT_STARTED);
    become(def->arguments);
}

int process_status(int status)
{
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int await(pid_t pid)
{
    int status = 0;
    return pid > 0 && waitpid(pid, &status, 0) == pid ? process_status(status)
                                                      : PROCESS_NOT_STARTED;
}

int process_hand_over(const char *const *arguments, int output)
{
    pid_t pid = fork_tied();
    if (pid == 0) {
        dup2(output, STDOUT_FILENO);
        become(arguments);
    }
    void (*before)(int) = signal(SIGINT, SIG_IGN);
    int status = await(pid);
    signal(SIGINT, before);
    return status;
}

int process_run(const struct process_def *def, struct buffer *output)
{
    int ends[2];
    if (!buffer_reserve(output, 1)) return PROCESS_NOT_STARTED;
    output->data[output->size] = '\0';
    if (pipe2(ends, O_CLOEXEC) != 0) return PROCESS_NOT_STARTED;
    pid_t pid = process_start(def, ends[1]);
    close(ends[1]);
    char block[4096];
    for (ssize_t got; pid > 0 && (got = read(ends[0], block, sizeof block)) > 0;) {
        if (output->size > MOST_OUTPUT || !buffer_reserve(output, (size_t)got + 1)) continue;
        buffer_append(output, block, (size_t)got);
        output->data[output->size] = '\0';
    }
    close(ends[0]);
    return await(pid);
}

void commit_around(const char *file, char *commit, size_t capacity)
{
    static const char *const arguments[] = {"git", "rev-parse", "--verify", "-q", "HEAD", NULL};
    char folder[PATH_MAX];
    struct buffer output = {0};
    text_copy(folder, sizeof folder, file);
    bool found =
        process_run(&(struct process_def){.arguments = arguments, .folder = dirname(folder)},
                    &output) == 0;
    text_copy(commit, capacity, found ? (const char *)output.data : "");
    commit[strcspn(commit, "\n")] = '\0';
    buffer_free(&output);
}
