#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 16 << 20 };

pid_t process_fork(void)
{
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid != 0) return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    return 0;
}

void process_free_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
}

/* git sets these for its hooks and aliases, and with them any folder would be the user's. */
static void forget_git(void)
{
    static const char *const names[] = {
        "GIT_DIR",    "GIT_WORK_TREE", "GIT_INDEX_FILE",       "GIT_COMMON_DIR",
        "GIT_PREFIX", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_SHALLOW_FILE"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) unsetenv(names[i]);
}

pid_t process_start(const struct process_def *def, const int streams[PROCESS_STREAMS])
{
    /* Whoever started simctl may have had SIGCHLD ignored, which would lose the status. */
    signal(SIGCHLD, SIG_DFL);
    pid_t pid = process_fork();
    if (pid != 0) return pid;
    if (def->leads) setsid();
    if (def->leaves_no_core) setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int i = 0; i < PROCESS_STREAMS; i++) dup2(streams[i] < 0 ? null : streams[i], i);
    for (size_t i = 0; def->environment && i < words_count(def->environment); i++)
        putenv(words_at(def->environment, i));
    if (def->forgets_git) forget_git();
    if (def->tidies) interruption_on_orphaning();
    process_free_signals();
    if (!def->folder || chdir(def->folder) == 0)
        execvp(def->arguments[0], (char *const *)def->arguments);
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", def->arguments[0], strerror(errno));
    _exit(PROCESS_NOT_STARTED);
}

static int await(pid_t pid)
{
    int status = 0;
    if (pid <= 0 || waitpid(pid, &status, 0) != pid) return PROCESS_NOT_STARTED;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int process_hand_over(const char *const *arguments, int output)
{
    pid_t pid = process_start(&(struct process_def){.arguments = arguments},
                              (int[]){STDIN_FILENO, output, STDERR_FILENO});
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
    pid_t pid = process_start(def, (int[]){-1, ends[1], def->with_errors ? ends[1] : -1});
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
