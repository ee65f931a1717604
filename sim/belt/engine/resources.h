/* Shared resources, by number. One is loaded while it has users, and dropped with the last.
 *
 * A thread loads them in the background, but the game never asks whether it has. A resource is
 * *due* LOAD_TICKS after it was acquired, and nothing reads it before. If the loader has not
 * delivered by then, or there is none, the tick loads it itself. So the counts of users are state,
 * and what is in memory is only a cache. */
#ifndef BELT_ENGINE_RESOURCES_H
#define BELT_ENGINE_RESOURCES_H

#include "pool.h"
#include "stream.h"
#include "thread.h"

enum { MAX_RESOURCES = 1024, LOAD_TICKS = 30, LOADS_IN_FLIGHT = 32 };

struct resources_def {
    uint32_t count;
    size_t size; /* of one, loaded */
    /* Runs on any thread, and gives the same each time. */
    void (*load)(const void *source, uint32_t number, void *out);
    const void *source;
    bool in_background;
    uint32_t delay_us; /* before each background load, as from a slow disk */
};

struct resources {
    struct resources_def def;
    uint32_t users[MAX_RESOURCES];
    uint32_t due[MAX_RESOURCES];
    void *loaded[MAX_RESOURCES];
    uint32_t missing; /* those that have users, and are not loaded */
    struct pool pool;
    uint32_t loads_in_background, loads_in_tick;

    /* A ring: the tick writes requests, the loader serves them, and the tick collects them. */
    struct load_request {
        uint32_t number;
        void *block;
    } requests[LOADS_IN_FLIGHT];
    atomic_uint requested, served;
    uint32_t collected;
    atomic_bool is_stopping;
    bool has_loader;
    struct bell bell;
    struct thread loader;
};

/* `resources` must be zeroed. */
void resources_open(struct resources *resources, const struct resources_def *def,
                    struct arena *arena);
void resources_close(struct resources *resources);

void resource_acquire(struct resources *resources, uint32_t number, uint32_t tick);
void resource_release(struct resources *resources, uint32_t number);

/* Only for one that is due. Jobs may call it. */
static inline const void *resource_get(const struct resources *resources, uint32_t number)
{
    return resources->loaded[number];
}

/* Starts a tick: afterwards, all that is due is there. With UINT32_MAX, all that has users is. */
void resources_update(struct resources *resources, uint32_t tick);

void resources_stream(struct resources *resources, struct stream *stream);

#endif
