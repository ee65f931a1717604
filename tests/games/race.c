/* Workers add their shares of a sum as they finish. With -DCORES they add them in order, but how
 * the work is split depends on the number of cores. */
#include <pthread.h>
#include <unistd.h>

#include "../zoo/zoo.h"

enum { MOST_WORKERS = 8, BODIES = 120 };

struct game {
    uint32_t tick;
    float pressure;
};

struct job {
    struct game *game;
    pthread_mutex_t *lock;
    int first, step;
    float share;
};

static void *work(void *context)
{
    struct job *job = context;
    for (int i = job->first; i < BODIES; i += job->step)
        job->share += 1000.f / (float)(1 + i * i * 7 + (int)job->game->tick);
#if !defined FIXED && !defined CORES
    pthread_mutex_lock(job->lock);
    job->game->pressure = job->game->pressure * 0.75f + job->share; /* FAULT */
    pthread_mutex_unlock(job->lock);
#endif
    return NULL;
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_t threads[MOST_WORKERS];
    struct job jobs[MOST_WORKERS];
    if (++game->tick % 25 != 0) return;
#ifdef CORES
    long count = sysconf(_SC_NPROCESSORS_ONLN); /* CORES */
    if (count > MOST_WORKERS) count = MOST_WORKERS;
#else
    long count = 3;
#endif
    for (int i = 0; i < count; i++) {
        jobs[i] = (struct job){game, &lock, i, (int)count, 0};
        pthread_create(&threads[i], NULL, work, &jobs[i]);
    }
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
#if defined FIXED || defined CORES
    for (int i = 0; i < count; i++) game->pressure = game->pressure * 0.75f + jobs[i].share;
#endif
}

ZOO_SIM(.name = "race")
