#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include "thread.h"

#ifdef THREADS_POSIX

#include <errno.h>
#include <time.h>
#include <unistd.h>

static void *enter_thread(void *context)
{
    struct thread *thread = context;
    thread->run(thread->context);
    return NULL;
}

bool thread_start(struct thread *thread, void (*run)(void *context), void *context)
{
    *thread = (struct thread){.run = run, .context = context, .process = getpid()};
    return pthread_create(&thread->handle, NULL, enter_thread, thread) == 0;
}

void thread_join(struct thread *thread)
{
    if (thread->process == getpid()) pthread_join(thread->handle, NULL);
}

void thread_sleep(uint32_t duration_us)
{
    nanosleep(&(struct timespec){duration_us / 1000000, duration_us % 1000000 * 1000L}, NULL);
}

static bool semaphore_open(struct bell *bell)
{
    return sem_init(&bell->semaphore, 0, 0) == 0;
}

void bell_close(struct bell *bell)
{
    sem_destroy(&bell->semaphore);
}

static void semaphore_post(struct bell *bell)
{
    sem_post(&bell->semaphore);
}

static void semaphore_wait(struct bell *bell)
{
    while (sem_wait(&bell->semaphore) != 0 && errno == EINTR) {
    }
}

#elif defined THREADS_WINDOWS

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static DWORD WINAPI enter_thread(void *context)
{
    struct thread *thread = context;
    thread->run(thread->context);
    return 0;
}

bool thread_start(struct thread *thread, void (*run)(void *context), void *context)
{
    *thread = (struct thread){.run = run, .context = context};
    thread->handle = CreateThread(NULL, 0, enter_thread, thread, 0, NULL);
    return thread->handle != NULL;
}

void thread_join(struct thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void thread_sleep(uint32_t duration_us)
{
    Sleep((duration_us + 999) / 1000);
}

static bool semaphore_open(struct bell *bell)
{
    bell->semaphore = CreateSemaphore(NULL, 0, 1, NULL);
    return bell->semaphore != NULL;
}

void bell_close(struct bell *bell)
{
    CloseHandle(bell->semaphore);
}

static void semaphore_post(struct bell *bell)
{
    ReleaseSemaphore(bell->semaphore, 1, NULL);
}

static void semaphore_wait(struct bell *bell)
{
    WaitForSingleObject(bell->semaphore, INFINITE);
}

#else

/* No bell opens, so nothing else here is ever called. */
#define semaphore_open(bell) false
#define semaphore_post(bell) (void)(bell)
#define semaphore_wait(bell) (void)(bell)

bool thread_start(struct thread *thread, void (*run)(void *context), void *context)
{
    *thread = (struct thread){.run = run, .context = context};
    return false;
}

void thread_join(struct thread *thread)
{
    (void)thread;
}

void thread_sleep(uint32_t duration_us)
{
    (void)duration_us;
}

void bell_close(struct bell *bell)
{
    (void)bell;
}

#endif

enum { QUIET, RUNG, ASLEEP };
enum { MOST_SPINS = 8192, FEWEST_SPINS = MOST_SPINS / 16 };

bool bell_open(struct bell *bell, bool is_eager)
{
    atomic_init(&bell->state, QUIET);
    bell->spins = bell->most_spins = is_eager ? MOST_SPINS : 0;
    return semaphore_open(bell);
}

void bell_ring(struct bell *bell)
{
    if (atomic_exchange(&bell->state, RUNG) == ASLEEP) semaphore_post(bell);
}

static void spin_once(void)
{
#if defined __x86_64__ || defined __i386__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("isb");
#endif
}

/* A spin in vain shortens the next, so little is wasted where threads outnumber cores. */
void bell_wait(struct bell *bell)
{
    for (uint32_t i = 0; i < bell->spins; i++) {
        if (atomic_load_explicit(&bell->state, memory_order_relaxed) == RUNG) break;
        spin_once();
    }
    int expected = QUIET;
    if (atomic_compare_exchange_strong(&bell->state, &expected, ASLEEP)) {
        semaphore_wait(bell);
        if (bell->spins > FEWEST_SPINS) bell->spins /= 2;
    } else if (bell->spins < bell->most_spins) {
        bell->spins *= 2;
    }
    atomic_exchange(&bell->state, QUIET);
}
