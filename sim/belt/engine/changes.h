/* The change manager. No job writes to the state: each posts to a queue of its own, and at the end
 * of the tick the queues are merged in the order in which they were opened.
 *
 * With BELT_MERGE_ON_ARRIVAL they are merged in the order in which their jobs ended. That is a bug,
 * kept so that tests can show `simctl check` finding it. */
#ifndef BELT_ENGINE_CHANGES_H
#define BELT_ENGINE_CHANGES_H

#include "real.h"

#include "entities.h"
#include "jobs.h"

enum { MAX_QUEUES = 64 };

/* What a job cannot do to its own rows. The game says what each kind means. */
struct change {
    uint32_t kind;
    entity subject, other;
    float amount;
    struct vec place, velocity;
};

struct change_queue {
    struct change *changes;
    uint32_t count, capacity;
    const struct table *rows; /* a copy, of which `columns` go back to its source */
    uint32_t columns;
    bool sets_count;
};

struct change_manager {
    uint32_t count;
    struct change_queue *queues[MAX_QUEUES];
#ifdef BELT_MERGE_ON_ARRIVAL
    atomic_uint arrived;
#endif
};

struct change_queue *changes_open(struct change_manager *manager, uint32_t capacity,
                                  struct arena *arena);

static inline void changes_post(struct change_queue *queue, struct change change)
{
    assert(queue->count < queue->capacity);
    queue->changes[queue->count++] = change;
}

/* A job's last act. With `sets_count`, its rows are now the whole table. */
void changes_close(struct change_manager *manager, struct change_queue *queue,
                   const struct table *rows, uint32_t columns, bool sets_count);

/* Stores all rows first, while they are still where they were copied from. No two systems write the
 * same column, so the workers help, each with what is in its own cache. Then each change in turn
 * goes to `apply`, which may create and destroy entities. */
void changes_merge(struct change_manager *manager, struct jobs *jobs,
                   void (*apply)(void *context, const struct change *change), void *context);

#endif
