/* Calls into the C library that `check` stands in for. Each habit is switched on by a parameter. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "../zoo/zoo.h"

struct game {
    uint32_t tick;
    int64_t gold;
};

static int is_on(const simctl_match *match, const char *habit)
{
    char wanted[32];
    snprintf(wanted, sizeof wanted, "\"%s\"", habit);
    return strstr(match->params, wanted) != NULL;
}

static int64_t ask_clocks(void)
{
    const time_t noon = 43200;
    struct timespec fine, standard;
    struct timeval coarse;
    struct rusage usage;
    struct tms used;
    clock_gettime(CLOCK_MONOTONIC, &fine);
    timespec_get(&standard, TIME_UTC);
    gettimeofday(&coarse, NULL);
    getrusage(RUSAGE_SELF, &usage);
    times(&used);
    return fine.tv_sec + standard.tv_sec + coarse.tv_sec + usage.ru_utime.tv_sec + used.tms_utime +
           localtime(&noon)->tm_hour + mktime(&(struct tm){.tm_year = 99, .tm_mday = 1});
}

static int64_t ask_generators(void)
{
    uint32_t drawn[3] = {0};
    FILE *device = fopen("/dev/urandom", "rb");
    if (getrandom(drawn, 4, 0) != 4 || getentropy(drawn + 1, 4) != 0) abort();
    if (fread(drawn + 2, 4, 1, device) != 1) abort();
    fclose(device);
    return random() + lrand48() + mrand48() + drawn[0] + drawn[1] + drawn[2];
}

static int64_t ask_machine(void)
{
    char host[64];
    cpu_set_t cores;
    gethostname(host, sizeof host);
    sched_getaffinity(0, sizeof cores, &cores);
    return (int64_t)getppid() + gettid() + getuid() + host[0] + sched_getcpu() + get_nprocs() +
           CPU_COUNT(&cores);
}

static struct timespec soon(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    time.tv_nsec += 100000;
    time.tv_sec += time.tv_nsec / 1000000000;
    time.tv_nsec %= 1000000000;
    return time;
}

static void wait_for_locks(void)
{
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    struct timespec until = soon(CLOCK_REALTIME);
    mtx_t mutex;
    cnd_t condition;
    pthread_rwlock_rdlock(&lock);
    pthread_rwlock_timedwrlock(&lock, &until);
    pthread_rwlock_unlock(&lock);
    mtx_init(&mutex, mtx_timed);
    cnd_init(&condition);
    mtx_lock(&mutex);
    until = soon(CLOCK_REALTIME);
    mtx_timedlock(&mutex, &until);
    until = soon(CLOCK_REALTIME);
    cnd_timedwait(&condition, &mutex, &until);
    mtx_unlock(&mutex);
}

/* Nothing ever ends these but their deadlines. */
static void wait_in_every_way(void)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    struct timespec until;
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    pthread_mutex_lock(&mutex);
    until = soon(CLOCK_REALTIME);
    pthread_cond_timedwait(&condition, &mutex, &until);
    until = soon(CLOCK_MONOTONIC);
    pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &until);
    until = soon(CLOCK_REALTIME);
    pthread_mutex_timedlock(&mutex, &until);
    pthread_mutex_unlock(&mutex);
    wait_for_locks();
    until = soon(CLOCK_REALTIME);
    sem_timedwait(&semaphore, &until);
    until = soon(CLOCK_MONOTONIC);
    sem_clockwait(&semaphore, CLOCK_MONOTONIC, &until);
    until = soon(CLOCK_MONOTONIC);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    usleep(100);
}

static int64_t read_new_memory(int sets_it)
{
    void *aligned = NULL;
    if (posix_memalign(&aligned, 256, 8) != 0 || (uintptr_t)aligned % 256 != 0) abort();
    volatile char *grown = reallocarray(strndup("abcdef", 3), 8, 8);
    if (malloc_usable_size((char *)grown) < 64) abort();
    if (sets_it) grown[40] = 1;
    int64_t sum = grown[2] + grown[40];
    free((char *)grown);
    free(aligned);
    return sum;
}

static int spoil(const char *path)
{
    char command[300];
    snprintf(command, sizeof command, "echo spoilt >>%s", path);
    close(creat(path, 0600));
    close(openat(AT_FDCWD, path, O_WRONLY | O_TRUNC));
    fclose(freopen(path, "w", tmpfile()));
    return truncate(path, 0) + system(command) + pclose(popen(command, "w")) + unlink(path) +
           rmdir(path) + mkdir(path, 0700);
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    if (++game->tick != 2) return;
    if (is_on(match, "clocks")) game->gold += ask_clocks();
    if (is_on(match, "generators")) game->gold += ask_generators();
    if (is_on(match, "machine")) game->gold += ask_machine();
    if (is_on(match, "both"))
        game->gold += (getenv("CALLS_CHEAT") != NULL) & (getuid() != geteuid());
    if (is_on(match, "waits")) wait_in_every_way();
    if (is_on(match, "set")) game->gold += read_new_memory(1);
    if (is_on(match, "unset")) game->gold += read_new_memory(0);
    const char *path = is_on(match, "spoil") ? getenv("CALLS_FILE") : NULL;
    if (path) spoil(path);
}

ZOO_SIM(.name = "library_calls")
