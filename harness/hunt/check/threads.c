/* The order in which a game's threads get to run. In the baseline each has its turn as soon as it
 * is made, so that a race comes out the same way every time, and spoils no other pass. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/random.h"
#include "hunt/check/probes.h"

enum {
    MOST_STEERED = 256,
    TURN_MS = 50,
    MOST_LONG_TURNS = 4, /* in a row; then they are workers that stay, and are left to run */
    MOST_JITTER_US = 200,
    JITTERS_A_CALL = 3
};

struct start {
    void *(*run)(void *argument);
    void *argument;
    uint32_t number;
    bool is_held;
    sem_t go, done;
    atomic_int users; /* the thread, and whoever gives it its turn; 0 if this is free */
};

/* A wrapper has no other way to be given these. */
static struct {
    const struct trial_def *def;
    struct start starts[MOST_STEERED];
    struct start *_Atomic held[MOST_STEERED];
    atomic_uint started, held_count, long_turns;
} threads;

static struct {
    int (*pthread_create)(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*run)(void *argument), void *argument);
    int (*pthread_join)(pthread_t thread, void **result);
    int (*pthread_mutex_lock)(pthread_mutex_t *mutex);
    int (*pthread_cond_wait)(pthread_cond_t *condition, pthread_mutex_t *mutex);
    int (*pthread_barrier_wait)(pthread_barrier_t *barrier);
    int (*sem_wait)(sem_t *semaphore);
} real;

/* Not 0 on a thread that the game has started. */
static _Thread_local uint64_t jitter_random;

/* By system calls, since the library's clock is the game's. */
static bool wait_a_turn(sem_t *semaphore)
{
    struct timespec deadline;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += TURN_MS * 1000000L;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    while (sem_clockwait(semaphore, CLOCK_MONOTONIC, &deadline) != 0) {
        if (errno == EINTR) continue;
        threads.long_turns++;
        return false;
    }
    return true;
}

static void jitter(void)
{
    static _Thread_local uint64_t tick;
    static _Thread_local unsigned count;
    if (!jitter_random || threads.def->conditions.thread_order != THREADS_JITTERED) return;
    if (tick != impure_moment()->tick) count = 0;
    tick = impure_moment()->tick;
    if (count++ >= JITTERS_A_CALL || random_below(&jitter_random, 2)) return;
    struct timespec pause = {.tv_nsec = 1000 * (long)random_below(&jitter_random, MOST_JITTER_US)};
    syscall(SYS_nanosleep, &pause, NULL);
}

static void *run_thread(void *context)
{
    struct start *start = context;
    game_owns_thread();
    jitter_random = random_stream(1, start->number) | 1;
    if (start->is_held) wait_a_turn(&start->go);
    jitter();
    void *result = start->run(start->argument);
    sem_post(&start->done);
    start->users--;
    return result;
}

static void give_turn(struct start *start)
{
    sem_post(&start->go);
    if (threads.long_turns < MOST_LONG_TURNS && wait_a_turn(&start->done)) threads.long_turns = 0;
    start->users--;
}

static struct start *claim_start(void)
{
    for (size_t i = 0; i < MOST_STEERED; i++)
        if (atomic_compare_exchange_strong(&threads.starts[i].users, &(int){0}, 2))
            return &threads.starts[i];
    return NULL;
}

static int wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                               void *(*run)(void *argument), void *argument)
{
    struct start *start = game_is_running() ? claim_start() : NULL;
    if (!start) return real.pthread_create(thread, attributes, run, argument);
    enum thread_order order = threads.def->conditions.thread_order;
    /* Only the threads that a hook starts are steered, not those that they start in turn. */
    bool is_steered = !jitter_random && threads.long_turns < MOST_LONG_TURNS;
    start->run = run;
    start->argument = argument;
    start->number = threads.def->outcome->threads = ++threads.started;
    start->is_held = is_steered && order == THREADS_REVERSED;
    sem_init(&start->go, 0, 0);
    sem_init(&start->done, 0, 0);
    int error = real.pthread_create(thread, attributes, run_thread, start);
    if (error)
        start->users = 0;
    else if (start->is_held)
        threads.held[threads.held_count++] = start;
    else if (is_steered && order == THREADS_IN_ORDER)
        give_turn(start);
    else
        start->users--;
    return error;
}

/* Those that were held run now, the newest first. */
static int wrap_pthread_join(pthread_t thread, void **result)
{
    while (!jitter_random && threads.held_count > 0) give_turn(threads.held[--threads.held_count]);
    return real.pthread_join(thread, result);
}

static int wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    jitter();
    return real.pthread_mutex_lock(mutex);
}

static int wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    int error = real.pthread_cond_wait(condition, mutex);
    if (error || !jitter_random) return error;
    pthread_mutex_unlock(mutex);
    return wrap_pthread_mutex_lock(mutex);
}

static int wrap_pthread_barrier_wait(pthread_barrier_t *barrier)
{
    int result = real.pthread_barrier_wait(barrier);
    jitter();
    return result;
}

static int wrap_sem_wait(sem_t *semaphore)
{
    int result = real.sem_wait(semaphore);
    if (result == 0) jitter();
    return result;
}

bool threads_bind(const struct trial_def *def)
{
    static const struct binding starts[] = {BINDING(pthread_create, real),
                                            BINDING(pthread_join, real)};
    static const struct binding waits[] = {
        BINDING(pthread_mutex_lock, real), BINDING(pthread_cond_wait, real),
        BINDING(pthread_barrier_wait, real), BINDING(sem_wait, real)};
    threads.def = def;
    return bindings_install(starts, sizeof starts / sizeof *starts) &&
           (def->conditions.thread_order != THREADS_JITTERED ||
            bindings_install(waits, sizeof waits / sizeof *waits));
}
