/* A recording game whose clock is its own, so that what a kill costs does not depend on the
 * machine. Link it with --wrap=clock_gettime,--wrap=poll. Time moves on only while the recorder's
 * thread naps.
 *
 *     game RATE GAP_MS LAST_TICK LAG KILL_MS
 *
 * It claims RATE ticks a second, runs one each GAP_MS up to LAST_TICK, confirms each LAG ticks
 * later, and is killed at KILL_MS. It prints the last tick that must be in the file. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <simctl/recorder.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn = PTHREAD_COND_INITIALIZER;
static _Atomic long now_ms;
static long wake_ms;
static struct pollfd *napping_on; /* NULL while the thread has work */

int __real_poll(struct pollfd *files, nfds_t count, int ms);

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    *now = (struct timespec){1000 + now_ms / 1000, now_ms % 1000 * 1000000};
    return 0;
}

int __wrap_poll(struct pollfd *files, nfds_t count, int ms)
{
    pthread_mutex_lock(&lock);
    wake_ms = now_ms + ms;
    napping_on = files;
    pthread_cond_broadcast(&turn);
    while (napping_on) pthread_cond_wait(&turn, &lock);
    pthread_mutex_unlock(&lock);
    return __real_poll(files, count, 0);
}

/* Lets the thread do all that is due by now. */
static void settle(void)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        while (!napping_on) pthread_cond_wait(&turn, &lock);
        if (now_ms < wake_ms && __real_poll(napping_on, 1, 0) == 0) break;
        napping_on = NULL;
        pthread_cond_broadcast(&turn);
    }
    pthread_mutex_unlock(&lock);
}

int main(int count, char **words)
{
    if (count != 6) return 2;
    long gap_ms = atol(words[2]), last_tick = atol(words[3]), lag = atol(words[4]);
    long kill_ms = atol(words[5]), tick = 0, due = 0;
    simctl_sim_def game = {.abi = SIMCTL_ABI,
                           .name = "clocked",
                           .tick_rate = atof(words[1]),
                           .state_size = sizeof tick};
    simctl_recorder_def def = {.abi = SIMCTL_RECORDER_ABI,
                               .flags = lag ? SIMCTL_RECORDER_ROLLBACK : 0,
                               .game = &game,
                               .path = "a.simrec"};
    simctl_recorder *recorder = simctl_recorder_open(&def, &(simctl_match){.players = 1});
    simctl_recorder_start(recorder, &tick, 0);
    for (; now_ms < kill_ms; now_ms++) {
        settle();
        if (now_ms % gap_ms != 0 || tick == last_tick) continue;
        simctl_recorder_begin_tick(recorder, (uint64_t)tick + 1, NULL);
        tick++;
        simctl_recorder_end_tick(recorder);
        if (lag && tick > lag) simctl_recorder_confirm(recorder, (uint64_t)(tick - lag));
        /* A tenth of the second is left for the disk. */
        if (now_ms <= kill_ms - 900) due = tick - lag;
        settle();
    }
    printf("%ld\n", due);
    fflush(stdout);
    raise(SIGKILL);
}
