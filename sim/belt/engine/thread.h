/* Threads, on POSIX and Windows. Elsewhere, or with BELT_NO_THREADS, none ever starts. */
#ifndef BELT_ENGINE_THREAD_H
#define BELT_ENGINE_THREAD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#if defined BELT_NO_THREADS || defined __wasm__
#define THREADS_NONE
#elif defined _WIN32
#define THREADS_WINDOWS
#else
#define THREADS_POSIX
#include <pthread.h>
#include <semaphore.h>
#include <sys/types.h>
#endif

struct thread {
    void (*run)(void *context);
    void *context;
#ifdef THREADS_POSIX
    pthread_t handle;
    pid_t process;
#else
    void *handle;
#endif
};

bool thread_start(struct thread *thread, void (*run)(void *context), void *context);

/* In a fork, where the thread does not exist, this returns at once. */
void thread_join(struct thread *thread);

void thread_sleep(uint32_t duration_us);

/* One thread waits for it, and any may ring it. Rings that nobody has waited for count as one.
 * It holds no lock, so a fork can ring it whatever the other threads were doing. */
struct bell {
    atomic_int state;
    uint32_t spins, most_spins;
#ifdef THREADS_POSIX
    sem_t semaphore;
#else
    void *semaphore;
#endif
};

/* An eager waiter spins for a while before it sleeps, since waking costs as much as several jobs.
 */
bool bell_open(struct bell *bell, bool is_eager);
void bell_close(struct bell *bell);
void bell_ring(struct bell *bell);
void bell_wait(struct bell *bell);

#endif
