#include "run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "os/process.h"
#include "run/sanitizer.h"

#define POLL_S 0.02
#define GRACE_S 0.5 /* for a hung child to say where it is */
#define SET_UP_FACTOR 5

static _Noreturn void be_child(const struct child_def *def, struct watch *watch)
{
    int null = open("/dev/null", O_RDWR);
    dup2(null, STDIN_FILENO);
    if (def->quiet) dup2(null, STDERR_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (null > STDERR_FILENO) close(null);
    /* What the game printed just before a crash must not die with it. */
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    death_arm(watch);
    sanitizer_arm(watch, def->quiet);
    def->work(def->context, watch);
    fflush(stdout);
    watch->finished = true;
    _exit(0);
}

bool child_start(struct child *child, const struct child_def *def, struct problem *problem)
{
    *child = (struct child){.timeout_s = def->timeout_s > 0 ? def->timeout_s : DEFAULT_TIMEOUT_S,
                            .started_s = clock_seconds(),
                            .watch = shared_memory(sizeof(struct watch))};
    if (!child->watch) return FAIL_MEMORY(problem);
    /* Whoever started simctl may have had SIGCHLD ignored, which would lose the child's status. */
    signal(SIGCHLD, SIG_DFL);
    fflush(stdout);
    child->pid = process_fork();
    if (child->pid == 0) be_child(def, child->watch);
    if (child->pid > 0) return true;
    problem_set(problem, VERDICT_ERROR, "cannot start a process: %s", strerror(errno));
    shared_memory_free(child->watch, sizeof(struct watch));
    *child = (struct child){0};
    return false;
}

static double time_limit_s(const struct child *child)
{
    uint32_t hook = child->watch->hook;
    bool sets_up = hook == HOOK_MODULE || hook == HOOK_OPEN || hook == HOOK_INIT;
    return child->timeout_s * (sets_up ? SET_UP_FACTOR : 1);
}

/* Returns whether it has ended. */
static bool supervise(struct child *child, double elapsed_s)
{
    if (child->ended || waitpid(child->pid, &child->status, WNOHANG) != 0)
        return child->ended = true;
    uint64_t calls = child->watch->calls;
    bool stuck = child->hung || (calls == child->calls && child->watch->hook != HOOK_NONE);
    child->stuck_s = stuck ? child->stuck_s + elapsed_s : 0;
    child->calls = calls;
    if (child->hung && child->stuck_s > GRACE_S) kill(child->pid, SIGKILL);
    if (!child->hung && child->stuck_s > time_limit_s(child)) {
        child->hung = true;
        child->stuck_s = 0;
        kill(child->pid, SIGNAL_WHERE);
    }
    return false;
}

struct child *children_wait(struct child *children, size_t count, double wait_s)
{
    const struct timespec poll = {.tv_nsec = (long)(POLL_S * 1e9)};
    sigset_t ended;
    sigset_t before;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, &before);
    struct child *found = NULL;
    for (double elapsed_s = 0;;) {
        for (size_t i = 0; i < count; i++)
            if (children[i].pid > 0 && supervise(&children[i], elapsed_s) && !found)
                found = &children[i];
        if (found || wait_s <= 0) break;
        double start_s = clock_seconds();
        sigtimedwait(&ended, NULL, &poll);
        /* Time for which we were suspended too, by Ctrl-Z or a sleeping laptop, is no hang. */
        elapsed_s = clock_seconds() - start_s;
        if (elapsed_s > 4 * POLL_S) elapsed_s = 4 * POLL_S;
        wait_s -= elapsed_s;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return found;
}

void child_collect(const struct child *child, struct run *run)
{
    struct watch *watch = child->watch;
    struct death *death = &run->death;
    memset(death, 0, sizeof *death);
    result_mend(&watch->result);
    watch->game.name[sizeof watch->game.name - 1] = '\0';
    watch->game.unlisted_field[PATH_SIZE - 1] = '\0';
    watch->game.module[sizeof watch->game.module - 1] = '\0';
    bool signalled = WIFSIGNALED(child->status);
    if (!watch->finished) {
        death->kind = child->hung ? DEATH_HANG : signalled ? DEATH_SIGNAL : DEATH_EXIT;
        death->code = signalled ? WTERMSIG(child->status) : WEXITSTATUS(child->status);
    } else if (watch->result.problem.verdict == VERDICT_CRASHED) {
        death->kind = DEATH_FAIL;
    }
    if (death->kind != DEATH_NONE) death_explain(death, watch, time_limit_s(child));
    run->result = watch->result;
    run->game = watch->game;
    run->seconds = clock_seconds() - child->started_s;
}

void child_finish(struct child *child, struct run *run)
{
    if (child->pid <= 0) return;
    if (!child->ended) {
        kill(child->pid, SIGKILL);
        waitpid(child->pid, &child->status, 0);
    }
    if (run) child_collect(child, run);
    shared_memory_free(child->watch, sizeof(struct watch));
    *child = (struct child){0};
}

void child_await(struct child *child, struct progress progress, const char *doing, uint64_t total)
{
    while (!children_wait(child, 1, 0.1))
        if (progress.show) progress.show(progress.context, doing, child->watch->tick, total);
}

void child_run(const struct child_def *def, struct run *run)
{
    struct child child;
    memset(run, 0, sizeof *run);
    if (!child_start(&child, def, &run->result.problem)) return;
    child_await(&child, (struct progress){0}, "", 0);
    child_finish(&child, run);
}
