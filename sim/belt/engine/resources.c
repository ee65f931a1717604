#include "resources.h"

#include <simctl/zones.h>

static void load_into(const struct resources *resources, uint32_t number, void *block)
{
    SIMCTL_ZONE("load resource");
    resources->def.load(resources->def.source, number, block);
}

static void serve(void *context)
{
    struct resources *resources = context;
    simctl_zone_name_thread("loader");
    for (unsigned served = 0; !atomic_load(&resources->is_stopping);) {
        if (served == atomic_load(&resources->requested)) {
            bell_wait(&resources->bell);
            continue;
        }
        const struct load_request *request = &resources->requests[served % LOADS_IN_FLIGHT];
        if (resources->def.delay_us > 0) thread_sleep(resources->def.delay_us);
        load_into(resources, request->number, request->block);
        atomic_store(&resources->served, ++served);
    }
}

void resources_open(struct resources *resources, const struct resources_def *def,
                    struct arena *arena)
{
    assert(def->count <= MAX_RESOURCES);
    resources->def = *def;
    resources->pool = pool_within(arena, def->size, def->count + LOADS_IN_FLIGHT);
    if (!def->in_background || !bell_open(&resources->bell, false)) return;
    resources->has_loader = thread_start(&resources->loader, serve, resources);
    if (!resources->has_loader) bell_close(&resources->bell);
}

void resources_close(struct resources *resources)
{
    if (!resources->has_loader) return;
    atomic_store(&resources->is_stopping, true);
    bell_ring(&resources->bell);
    thread_join(&resources->loader);
    bell_close(&resources->bell);
    resources->has_loader = false;
}

/* A request that finds no room is not needed: the resource is loaded when it is due. */
static void request(struct resources *resources, uint32_t number)
{
    if (!resources->has_loader) return;
    unsigned requested = atomic_load(&resources->requested);
    if (requested - resources->collected == LOADS_IN_FLIGHT) return;
    resources->requests[requested % LOADS_IN_FLIGHT] =
        (struct load_request){number, pool_take(&resources->pool)};
    atomic_store(&resources->requested, requested + 1);
    bell_ring(&resources->bell);
}

void resource_acquire(struct resources *resources, uint32_t number, uint32_t tick)
{
    if (resources->users[number]++ > 0) return;
    resources->due[number] = tick + LOAD_TICKS;
    resources->missing++;
    request(resources, number);
}

static void unload(struct resources *resources, uint32_t number)
{
    pool_give(&resources->pool, resources->loaded[number]);
    resources->loaded[number] = NULL;
}

void resource_release(struct resources *resources, uint32_t number)
{
    assert(resources->users[number] > 0);
    if (--resources->users[number] > 0) return;
    if (resources->loaded[number])
        unload(resources, number);
    else
        resources->missing--;
}

static bool is_missing(const struct resources *resources, uint32_t number)
{
    return !resources->loaded[number] && resources->users[number] > 0;
}

/* What comes too late, or is no longer wanted, is thrown away. */
static void collect(struct resources *resources)
{
    unsigned served = atomic_load(&resources->served);
    for (; resources->collected != served; resources->collected++) {
        struct load_request done = resources->requests[resources->collected % LOADS_IN_FLIGHT];
        if (is_missing(resources, done.number)) {
            resources->loaded[done.number] = done.block;
            resources->missing--;
            resources->loads_in_background++;
        } else {
            pool_give(&resources->pool, done.block);
        }
    }
}

void resources_update(struct resources *resources, uint32_t tick)
{
    if (resources->has_loader) collect(resources);
    for (uint32_t number = 0; resources->missing > 0 && number < resources->def.count; number++) {
        if (!is_missing(resources, number) || resources->due[number] > tick) continue;
        resources->loaded[number] = pool_take(&resources->pool);
        load_into(resources, number, resources->loaded[number]);
        resources->missing--;
        resources->loads_in_tick++;
    }
}

void resources_stream(struct resources *resources, struct stream *stream)
{
    stream_words(stream, resources->users, resources->def.count);
    if (!stream->in) return;
    resources->missing = 0;
    for (uint32_t number = 0; number < resources->def.count; number++) {
        if (resources->loaded[number] && resources->users[number] == 0) unload(resources, number);
        resources->missing += is_missing(resources, number);
    }
    resources_update(resources, UINT32_MAX);
}
