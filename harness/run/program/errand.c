/* Starts the program for an errand, and stands in for it. */
#include "run/program/errand.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "os/process.h"
#include "run/child.h"
#include "run/program/parcel.h"
#include "run/program/program.h"

enum { WAIT_NS = 5000000, SHELL_SIGNAL_BASE = 128 };

static sigset_t awaited_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGNAL_WHERE);
    return signals;
}

bool errand_can_pin_addresses(void)
{
    unsigned long persona = (unsigned long)personality(0xffffffff);
    return personality(persona | ADDR_NO_RANDOMIZE) != -1 && personality(persona) != -1;
}

static void choose_addresses(enum addresses addresses)
{
    unsigned long persona = (unsigned long)personality(0xffffffff);
    if (addresses == ADDRESSES_PINNED) personality(persona | ADDR_NO_RANDOMIZE);
    if (addresses == ADDRESSES_RANDOM) personality(persona & ~(unsigned long)ADDR_NO_RANDOMIZE);
}

static _Noreturn void become_program(const struct errand *errand, const struct errand_def *def,
                                     const char *agent)
{
    /* The name lets a sanitizer's runtime be loaded, if the game needs one. */
    const char *const simctl[] = {"/proc/self/exe", "check", "--sim", def->sim->name, NULL};
    const char *const game[] = {def->sim->name, NULL};
    const char *const *arguments = *agent ? game : simctl;
    char number[16];
    choose_addresses(def->addresses);
    /* Of one length, since the stack begins where the environment ends. */
    snprintf(number, sizeof number, "%010d", errand->file);
    setenv(PARCEL_VARIABLE, number, true);
    fcntl(errand->file, F_SETFD, 0);
    if (*agent) program_set_environment(agent);
    process_free_signals();
    execv(arguments[0], (char *const *)arguments);
    problem_set(&errand->parcel->watch.result.problem, *agent ? VERDICT_UNUSABLE : VERDICT_ERROR,
                "cannot start %s: %s", arguments[0], strerror(errno));
    _exit(1);
}

bool errand_start(struct errand *errand, const struct errand_def *def, struct watch *watch)
{
    struct problem *problem = &watch->result.problem;
    char agent[PATH_MAX] = "";
    sigset_t signals = awaited_signals();
    *errand = (struct errand){.file = -1, .sim = def->sim, .watch = watch};
    if ((def->sim->kind == SIM_PROGRAM && !program_find_agent(agent, problem)) ||
        !parcel_pack(errand, def, problem))
        return false;
    watch_enter(&errand->parcel->watch, HOOK_MODULE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    fflush(stdout);
    errand->pid = process_fork();
    if (errand->pid < 0)
        return FAIL(problem, VERDICT_ERROR, "cannot start a process: %s", strerror(errno));
    if (errand->pid > 0) return true;
    become_program(errand, def, agent);
}

bool errand_wait(struct errand *errand)
{
    sigset_t signals = awaited_signals();
    if (sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = WAIT_NS}) == SIGNAL_WHERE) {
        pid_t taker = errand->parcel->taker;
        errand->is_asked_where = true;
        /* The game could have written any number there. */
        bool is_ours = taker > 0 && getpgid(taker) == getpgid(errand->pid);
        kill(is_ours ? taker : errand->pid, is_ours ? SIGNAL_WHERE : SIGKILL);
    }
    return waitpid(errand->pid, &errand->status, WNOHANG) != 0;
}

/* It never got as far as the recorder, so nothing of the game has been tested. */
static _Noreturn void give_up_on_stranger(const struct errand *errand)
{
    struct problem *problem = &errand->watch->result.problem;
    char how[64] = "";
    char name[32] = "";
    if (WIFSIGNALED(errand->status)) signal_name(WTERMSIG(errand->status), name, sizeof name);
    if (errand->is_asked_where)
        text_copy(how, sizeof how, "ran out of time");
    else if (*name)
        text_append(how, sizeof how, "crashed with %s", name);
    else
        text_append(how, sizeof how, "exited with status %d", WEXITSTATUS(errand->status));
    if (errand->parcel->watch.result.problem.verdict != VERDICT_PASS)
        *problem = errand->parcel->watch.result.problem;
    else if (errand->sim->kind != SIM_PROGRAM)
        problem_set(problem, VERDICT_ERROR, "simctl could not start itself again: it %s", how);
    else
        problem_set(problem, VERDICT_UNUSABLE,
                    "%s %s before it called simctl_recorder_open; when simctl_wants_playback() is "
                    "true, it must go straight to a match",
                    errand->sim->name, how);
    errand->watch->finished = true;
    _exit(0);
}

void errand_die_alike(struct errand *errand)
{
    if (errand->parcel->taker == 0) give_up_on_stranger(errand);
    death_copy_words(&errand->watch->last_words, &errand->parcel->watch.last_words);
    int code = WIFEXITED(errand->status) ? WEXITSTATUS(errand->status) : 0;
    int number = WIFSIGNALED(errand->status) ? WTERMSIG(errand->status) : 0;
    if (errand->parcel->taker != errand->pid && code > SHELL_SIGNAL_BASE)
        number = code - SHELL_SIGNAL_BASE;
    if (number > 0) {
        sigset_t none;
        sigemptyset(&none);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(number, SIG_DFL);
        pthread_sigmask(SIG_SETMASK, &none, NULL);
        raise(number);
    }
    _exit(code);
}

static void mirror_progress(const struct errand *errand)
{
    const struct watch *theirs = &errand->parcel->watch;
    errand->watch->hook = theirs->hook;
    errand->watch->calls = theirs->calls;
    errand->watch->tick = theirs->tick;
}

void errand_await(struct errand *errand, const struct errand_def *def,
                  void (*poll)(struct errand *errand, const struct errand_def *def))
{
    const struct watch *theirs = &errand->parcel->watch;
    while (!errand_wait(errand)) {
        mirror_progress(errand);
        if (poll) poll(errand, def);
    }
    mirror_progress(errand);
    parcel_copy_back(errand, def);
    errand->watch->result = theirs->result;
    errand->watch->game = theirs->game;
    errand->watch->failed_hook = theirs->failed_hook;
    errand->watch->finished = theirs->finished;
    errand_die_alike(errand);
}

void errand_free(struct errand *errand)
{
    if (errand->parcel) munmap(errand->parcel, errand->size);
    if (errand->file >= 0) close(errand->file);
    *errand = (struct errand){.file = -1};
}
