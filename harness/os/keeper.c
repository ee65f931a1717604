#include "os/keeper.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "os/machine.h"

#define GRACE_S 2.0 /* for a compiler to remove its temporary files */

static const struct timespec poll_period = {.tv_nsec = 20000000};

/* Orphans come to the keeper, so it can wait for them all. */
static _Noreturn void end_group(const sigset_t *awaited)
{
    kill(0, SIGTERM);
    double deadline_s = clock_seconds() + GRACE_S;
    while (waitpid(-1, NULL, WNOHANG) >= 0 && clock_seconds() < deadline_s)
        sigtimedwait(awaited, NULL, &poll_period);
    kill(0, SIGKILL);
    _exit(PROCESS_NOT_STARTED);
}

/* The keeper leads a session, and ends it when it is told to or when simctl dies, however. */
static _Noreturn void keep(const struct process_def *def, int log, pid_t parent)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (getppid() != parent || setsid() < 0) _exit(PROCESS_NOT_STARTED);
    pid_t pid = process_start(def, (int[]){-1, log, log});
    if (pid < 0) _exit(PROCESS_NOT_STARTED);
    for (int status = 0;;) {
        if (sigwaitinfo(&awaited, NULL) == SIGTERM) end_group(&awaited);
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == pid) _exit(process_status(status));
    }
}

int keeper_run(const struct process_def *def, int log)
{
    if (interruption_is_pending()) return PROCESS_NOT_STARTED;
    sigset_t ended;
    sigset_t before;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &ended, &before);
    pid_t parent = getpid();
    pid_t keeper = fork();
    if (keeper == 0) keep(def, log, parent);
    int status = 0;
    while (keeper > 0 && waitpid(keeper, &status, WNOHANG) == 0) {
        if (interruption_is_pending()) kill(keeper, SIGTERM);
        sigtimedwait(&ended, NULL, &poll_period);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return keeper > 0 ? process_status(status) : PROCESS_NOT_STARTED;
}
