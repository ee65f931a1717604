#include "changes.h"

#include <simctl/zones.h>

struct change_queue *changes_open(struct change_manager *manager, uint32_t capacity,
                                  struct arena *arena)
{
    assert(manager->count < MAX_QUEUES);
    struct change_queue *queue = arena_take(arena, sizeof *queue);
    *queue = (struct change_queue){.changes = arena_take(arena, capacity * sizeof(struct change)),
                                   .capacity = capacity};
    return manager->queues[manager->count++] = queue;
}

void changes_close(struct change_manager *manager, struct change_queue *queue,
                   const struct table *rows, uint32_t columns, bool sets_count)
{
    queue->rows = rows;
    queue->columns = columns;
    queue->sets_count = sets_count;
#ifdef BELT_MERGE_ON_ARRIVAL
    manager->queues[atomic_fetch_add(&manager->arrived, 1)] = queue;
#else
    (void)manager;
#endif
}

static void store_rows(void *context, uint32_t index)
{
    const struct change_manager *manager = context;
    const struct change_queue *queue = manager->queues[index];
    if (queue->sets_count) queue->rows->source->count = queue->rows->count;
    table_store(queue->rows, queue->columns);
}

void changes_merge(struct change_manager *manager, struct jobs *jobs,
                   void (*apply)(void *context, const struct change *change), void *context)
{
    SIMCTL_ZONE("merge");
    jobs_run(jobs, store_rows, manager, manager->count);
    for (uint32_t i = 0; i < manager->count; i++) {
        const struct change_queue *queue = manager->queues[i];
        for (uint32_t j = 0; j < queue->count; j++) apply(context, &queue->changes[j]);
    }
}
