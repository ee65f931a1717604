/* A game's sleeps and timed waits in a trial. It works out a deadline from a clock that is made up,
 * and the wait is by the real one. */
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "hunt/check/probes.h"

#define CALLER __builtin_return_address(0)

enum { EARLIEST_DATE_S = 1000000000 };

static struct {
    int (*clock_nanosleep)(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *left);
    int (*pthread_cond_clockwait)(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const struct timespec *deadline);
    int (*pthread_cond_timedwait)(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *deadline);
    int (*sem_clockwait)(sem_t *semaphore, clockid_t clock, const struct timespec *deadline);
    int (*pthread_mutex_clocklock)(pthread_mutex_t *mutex, clockid_t clock,
                                   const struct timespec *deadline);
    int (*pthread_rwlock_clockrdlock)(pthread_rwlock_t *lock, clockid_t clock,
                                      const struct timespec *deadline);
    int (*pthread_rwlock_clockwrlock)(pthread_rwlock_t *lock, clockid_t clock,
                                      const struct timespec *deadline);
    int (*cnd_timedwait)(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline);
    int (*mtx_timedlock)(mtx_t *mutex, const struct timespec *deadline);
} real;

static int wrap_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                       clockid_t clock, const struct timespec *deadline)
{
    struct timespec until = clock_real_deadline(clock, deadline);
    return clock_after_wait(real.pthread_cond_clockwait(condition, mutex, clock, &until), ETIMEDOUT,
                            clock, deadline);
}

/* Only the condition knows its clock, but dates and uptimes are far apart. */
static int wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                       const struct timespec *deadline)
{
    clockid_t clock = deadline->tv_sec > EARLIEST_DATE_S ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    struct timespec until = clock_real_deadline(clock, deadline);
    return clock_after_wait(real.pthread_cond_timedwait(condition, mutex, &until), ETIMEDOUT, clock,
                            deadline);
}

static int wrap_pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                        const struct timespec *deadline)
{
    struct timespec until = clock_real_deadline(clock, deadline);
    return clock_after_wait(real.pthread_mutex_clocklock(mutex, clock, &until), ETIMEDOUT, clock,
                            deadline);
}

static int wrap_pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    return wrap_pthread_mutex_clocklock(mutex, CLOCK_REALTIME, deadline);
}

static int wrap_pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                                           const struct timespec *deadline)
{
    struct timespec until = clock_real_deadline(clock, deadline);
    return clock_after_wait(real.pthread_rwlock_clockrdlock(lock, clock, &until), ETIMEDOUT, clock,
                            deadline);
}

static int wrap_pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *deadline)
{
    return wrap_pthread_rwlock_clockrdlock(lock, CLOCK_REALTIME, deadline);
}

static int wrap_pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                                           const struct timespec *deadline)
{
    struct timespec until = clock_real_deadline(clock, deadline);
    return clock_after_wait(real.pthread_rwlock_clockwrlock(lock, clock, &until), ETIMEDOUT, clock,
                            deadline);
}

static int wrap_pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *deadline)
{
    return wrap_pthread_rwlock_clockwrlock(lock, CLOCK_REALTIME, deadline);
}

static int wrap_cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline)
{
    struct timespec until = clock_real_deadline(CLOCK_REALTIME, deadline);
    return clock_after_wait(real.cnd_timedwait(condition, mutex, &until), thrd_timedout,
                            CLOCK_REALTIME, deadline);
}

static int wrap_mtx_timedlock(mtx_t *mutex, const struct timespec *deadline)
{
    struct timespec until = clock_real_deadline(CLOCK_REALTIME, deadline);
    return clock_after_wait(real.mtx_timedlock(mutex, &until), thrd_timedout, CLOCK_REALTIME,
                            deadline);
}

/* What libstdc++'s std::future waits with. That library comes with the game, so there is no real
 * function to call. Returns false at the deadline. */
static bool wait_on_futex(clockid_t clock, unsigned *word, unsigned value,
                          const struct timespec *deadline)
{
    int operation = FUTEX_WAIT_BITSET | (clock == CLOCK_REALTIME ? FUTEX_CLOCK_REALTIME : 0);
    struct timespec until = deadline ? clock_real_deadline(clock, deadline) : (struct timespec){0};
    if (until.tv_sec < 0) return false;
    if (syscall(SYS_futex, word, operation, value, deadline ? &until : NULL, NULL,
                FUTEX_BITSET_MATCH_ANY) == 0 ||
        !deadline)
        return true;
    return clock_after_wait(errno, ETIMEDOUT, clock, deadline) != ETIMEDOUT;
}

static bool wrap_future_by_date(void *future, unsigned *word, unsigned value, bool has_deadline,
                                int64_t seconds, int64_t nanoseconds)
{
    (void)future;
    const struct timespec deadline = {seconds, nanoseconds};
    return wait_on_futex(CLOCK_REALTIME, word, value, has_deadline ? &deadline : NULL);
}

static bool wrap_future_by_uptime(void *future, unsigned *word, unsigned value, bool has_deadline,
                                  int64_t seconds, int64_t nanoseconds)
{
    (void)future;
    const struct timespec deadline = {seconds, nanoseconds};
    return wait_on_futex(CLOCK_MONOTONIC, word, value, has_deadline ? &deadline : NULL);
}

/* simctl's own waits go by the real clock already. */
static int wait_on_semaphore(const void *caller, sem_t *semaphore, clockid_t clock,
                             const struct timespec *deadline)
{
    if (!game_is_caller(caller)) return real.sem_clockwait(semaphore, clock, deadline);
    struct timespec until = clock_real_deadline(clock, deadline);
    if (real.sem_clockwait(semaphore, clock, &until) == 0) return 0;
    errno = clock_after_wait(errno, ETIMEDOUT, clock, deadline);
    return -1;
}

static int wrap_sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline)
{
    return wait_on_semaphore(CALLER, semaphore, clock, deadline);
}

static int wrap_sem_timedwait(sem_t *semaphore, const struct timespec *deadline)
{
    return wait_on_semaphore(CALLER, semaphore, CLOCK_REALTIME, deadline);
}

static int wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                                struct timespec *left)
{
    if (flags & TIMER_ABSTIME) {
        struct timespec until = clock_real_deadline(clock, time);
        return clock_after_wait(real.clock_nanosleep(clock, flags, &until, left), 0, clock, time);
    }
    impure_moment()->slept_ns += (uint64_t)time->tv_sec * 1000000000 + (uint64_t)time->tv_nsec;
    return real.clock_nanosleep(clock, flags, time, left);
}

static int wrap_nanosleep(const struct timespec *time, struct timespec *left)
{
    int error = wrap_clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);
    if (error) errno = error;
    return error ? -1 : 0;
}

static int wrap_usleep(useconds_t time_us)
{
    struct timespec time = {time_us / 1000000, (long)(time_us % 1000000) * 1000};
    return wrap_nanosleep(&time, NULL);
}

bool waits_bind(void)
{
    static const struct binding bindings[] = {
        BINDING(clock_nanosleep, real),
        BINDING(cnd_timedwait, real),
        BINDING(mtx_timedlock, real),
        BINDING(pthread_cond_clockwait, real),
        BINDING(pthread_cond_timedwait, real),
        BINDING(pthread_mutex_clocklock, real),
        BINDING(pthread_rwlock_clockrdlock, real),
        BINDING(pthread_rwlock_clockwrlock, real),
        BINDING(sem_clockwait, real),
        REPLACEMENT("pthread_mutex_timedlock", wrap_pthread_mutex_timedlock),
        REPLACEMENT("pthread_rwlock_timedrdlock", wrap_pthread_rwlock_timedrdlock),
        REPLACEMENT("pthread_rwlock_timedwrlock", wrap_pthread_rwlock_timedwrlock),
        REPLACEMENT("sem_timedwait", wrap_sem_timedwait),
        REPLACEMENT("nanosleep", wrap_nanosleep),
        REPLACEMENT("usleep", wrap_usleep),
        REPLACEMENT("_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_until*",
                    wrap_future_by_date),
        REPLACEMENT("_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until*",
                    wrap_future_by_uptime)};
    return bindings_install(bindings, sizeof bindings / sizeof *bindings);
}
