#include "matrix/workers.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 64, PAUSE_US = 10000 };

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

void interrupts_hold(sigset_t *before)
{
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < sizeof interrupts / sizeof *interrupts; i++) {
        struct sigaction action;
        /* One that is ignored, as under nohup, would become pending if it were blocked. */
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, interrupts[i]);
    }
    sigprocmask(SIG_BLOCK, &held, before);
}

void interrupts_release(const sigset_t *before)
{
    sigprocmask(SIG_SETMASK, before, NULL);
}

bool is_interrupted(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < sizeof interrupts / sizeof *interrupts; i++)
        if (sigismember(&pending, interrupts[i])) return true;
    return false;
}

static size_t worker_limit(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return count < MOST_WORKERS ? (size_t)count : MOST_WORKERS;
}

static pid_t start_worker(const struct workers_def *def, size_t index)
{
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid != 0) return pid;
    sigset_t before;
    signal(SIGTERM, SIG_DFL);
    interrupts_hold(&before);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    /* What its programs leave running becomes its own to wait for. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (getppid() == parent) def->work(def->context, index);
    _exit(0);
}

bool workers_run(const struct workers_def *def, struct problem *problem)
{
    pid_t running[MOST_WORKERS];
    size_t limit = worker_limit();
    size_t count = 0;
    size_t started = 0;
    bool is_well = true;
    signal(SIGCHLD, SIG_DFL);
    while (count > 0 || (is_well && started < def->count)) {
        if (is_well && is_interrupted()) {
            is_well = FAIL(problem, VERDICT_ERROR, "it was interrupted");
            for (size_t i = 0; i < count; i++) kill(running[i], SIGTERM);
        }
        while (is_well && started < def->count && count < limit) {
            running[count] = start_worker(def, started++);
            if (running[count] > 0)
                count++;
            else
                is_well =
                    FAIL(problem, VERDICT_ERROR, "cannot start a process: %s", strerror(errno));
        }
        if (def->progress.show)
            def->progress.show(def->progress.context, def->doing, started - count, def->count);
        usleep(PAUSE_US);
        for (size_t i = count; i-- > 0;) {
            int status = 0;
            if (waitpid(running[i], &status, WNOHANG) == 0) continue;
            running[i] = running[--count];
            if (is_well && status != 0)
                is_well = FAIL(problem, VERDICT_ERROR, "one of simctl's own processes died");
        }
    }
    return is_well;
}
