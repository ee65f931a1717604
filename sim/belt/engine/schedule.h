/* One tick's parallel work. Subsystems add theirs, and then it runs in two batches:
 *
 * 1. Each subsystem fills its view: its own copy of what all its jobs read.
 * 2. Each system runs, split into jobs. A job copies its rows, works on the copy and posts it.
 *
 * How a system is split depends on its table alone, never on the number of threads. */
#ifndef BELT_ENGINE_SCHEDULE_H
#define BELT_ENGINE_SCHEDULE_H

#include "changes.h"
#include "jobs.h"

enum { MAX_SUBSYSTEMS = 8 };

struct subsystem_def {
    const char *name;
    void (*fill_view)(void *view);
};

struct system_def {
    const char *subsystem, *name;
    /* `rows` is of the table's own type. */
    void (*run)(const void *view, void *rows, struct change_queue *out);
    uint32_t reads, writes; /* columns; it may also read what it writes */
    uint32_t rows_per_job;  /* 0 for one job, which may then add and remove rows */
    uint32_t changes_per_row;
};

struct schedule {
    struct arena *arena;
    uint32_t subsystem_count, job_count;
    struct {
        const struct subsystem_def *def;
        void *view;
    } subsystems[MAX_SUBSYSTEMS];
    struct system_job {
        const struct system_def *def;
        const void *view;
        struct table *rows;
        struct change_queue *out;
    } jobs[MAX_QUEUES];
    struct change_manager changes;
};

void schedule_subsystem(struct schedule *schedule, const struct subsystem_def *def, void *view);
void schedule_system(struct schedule *schedule, const struct system_def *def, const void *view,
                     struct table *table);

/* The state must stay as it is meanwhile. Afterwards, `changes` is ready to be merged. */
void schedule_run(struct schedule *schedule, struct jobs *jobs);

#endif
